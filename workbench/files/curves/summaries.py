"""Rows that summarise the subjects, such as Mean and SD, and must not be taken for more subjects."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np

from workbench.errors import InputError
from workbench.files.numerals import is_text, read_floats
from workbench.files.sheet import Sheet, folded, listed

_SUMMARY_WORD = (
    r"(?:(?:grand|sub|overall|group|column|col|sample|weighted|arithmetic|geometric|pooled) ?)?"
    r"(?:totals?|sums?|means?|averages?|avg|medians?|variance|minimum|maximum|overall|count"
    r"|(?:st|std|standard) ?(?:dev(?: ?[psa])?|deviation|err|error)|\d\d ?% ci|all (?:subjects|patients|participants)"
    r"|mittelwert|standardabweichung|summe|gesamt|moyenne|[ée]cart[- ]type|promedio|desviación \w+)"
)
# Alone, or with a remark: "Mean (SD)", "Mean ± SE".
_SUMMARY = re.compile(rf"{_SUMMARY_WORD}(?: ?[(±+/].*)?")
# With other words: "Total north" and "Group A mean", but also "Dow Jones Average".
_QUALIFIED = re.compile(rf"{_SUMMARY_WORD} (?P<after>.+)|(?P<before>.+) (?:total|mean|average|median)")
_MEANS_A_GROUP = re.compile(
    r"\b(?:groups?|all|of|for|subjects|patients|values?|curve|score|(?:fe)?males?|(?:wo)?men)\b"
)
# These may as well be subjects (SD is South Dakota, and Max a boy), so they need evidence.
_STATISTICS: dict[str, list[Callable[[np.ndarray], float]]] = {
    "sd|s d|std|stdv|σ": [np.std, lambda x: np.std(x, ddof=1)],
    "se|s e|sem|s e m": [lambda x: np.std(x, ddof=1) / np.sqrt(len(x))],
    "var": [np.var, lambda x: np.var(x, ddof=1)],
    "min": [np.min],
    "max": [np.max],
    "n|obs": [len],
    "m|μ|all|media|σ|": [np.mean, np.sum],
    "ø|⌀|x̄|mw|moy|av|ave|média|gemiddelde|среднее|平均": [np.mean],
    "tot|totale|totaal|итого|合計|合计": [np.sum],
    r"%? ?(?:cv|rsd) ?%?|iqr|range|mode|q[1-3]|\d\d?%|p[- ]?value|skew(?:ness)?|kurtosis|missing": [],
    r"(?:lower|upper)(?: 95 ?%)?(?: (?:ci|cl|limit|bound|quartile))?|(?:95 ?% )?ci (?:lower|upper|low|high)": [],
}
_SHORT_SUMMARY = re.compile("|".join(_STATISTICS))
_LAST_ROWS_CHECKED, _COLUMNS_CHECKED = 12, 5


def _sure_summaries(names: set[str], body: Sheet, naming: list[int]) -> set[str]:
    """The names that can only mean a summary. One that may or may not is refused."""
    sure = set()
    # An id such as s101 needs no second look, and a table may have a million.
    for name in sorted(name for name in names if name and (" " in name or not name[-1].isdigit())):
        if _SUMMARY.fullmatch(_key(name)):
            sure.add(name)
        elif qualified := _QUALIFIED.fullmatch(_key(name)):
            named = body.part(columns=naming)
            words = qualified["after"] or qualified["before"]
            if not (
                _MEANS_A_GROUP.search(words)
                or is_summary_word(words)
                or words in map(_key, set(named.cells.flat))
            ):
                cell = named.describe(int(np.argmax(named.cells == name)))
                raise InputError(
                    f"{cell} may be a subject or a summary; delete the row, or rename the subject"
                )
            sure.add(name)
    return sure


def is_summary_word(text: str) -> bool:
    """Whether a heading or a label names a statistic."""
    return bool(text and (_SUMMARY.fullmatch(_key(text)) or _SHORT_SUMMARY.fullmatch(_key(text))))


def without_summaries(
    body: Sheet, naming: list[int], measured: list[int], categories: Collection[str] = ()
) -> Sheet:
    """Drop the rows that a cell in one of the `naming` columns calls a summary, with a note.

    A short name such as SD, or none, marks a summary only at the end of the table or after another summary,
    and there only if it follows a sure one or the row's `measured` cells are that statistic of the rest.
    Names among `categories` are never summaries.
    """
    labels = _labels(body, naming)
    sure = _sure_summaries(set(labels).difference(categories), body, naming)
    dropped = set(np.flatnonzero([text in sure for text in labels]).tolist()) if sure else set()
    for i in sorted(dropped):
        while i + 1 < len(labels) and is_summary_word(labels[i + 1]) and labels[i + 1] not in sure:
            dropped.add(i := i + 1)
    end = len(labels)
    while end and (end - 1 in dropped or _SHORT_SUMMARY.fullmatch(_key(labels[end - 1]))):
        end -= 1
    for i in range(max(end, len(labels) - _LAST_ROWS_CHECKED), len(labels)):
        above = np.setdiff1d(np.arange(i), list(dropped))
        if i not in dropped and _is_statistic(
            body.part(columns=measured[-_COLUMNS_CHECKED:]), above, i, labels[i]
        ):
            dropped.add(i)
    if not dropped:
        return body
    rows = sorted(dropped)
    names = listed(list(dict.fromkeys(labels[i] or "unnamed" for i in rows)))
    if rows == [len(labels) - 1]:
        body.notes.append(f"skipped row {body.rows[-1]} below the table ({names})")
    else:
        body.notes.append(
            f"skipped {len(rows)} of the rows as summaries ({names}; first, row {body.rows[rows[0]]})"
        )
    if len(rows) == len(labels):
        raise InputError(f"there are no rows of data, only summaries ({names})")
    return body.part(np.delete(np.arange(len(labels)), rows))


def _labels(body: Sheet, naming: list[int]) -> list[str]:
    """For each row, its cell in the first naming column or, where that is blank, the first words in it."""
    labels = body.cells[:, naming[0]].tolist()
    if "" in labels and len(set(naming)) > 1:
        for i in np.flatnonzero(body.cells[:, naming[0]] == ""):
            labels[i] = next(filter(is_text, body.cells[i, naming]), "")
    return labels


def _key(text: str) -> str:
    return " ".join(folded(text).replace(".", " ").replace("_", " ").strip("*: ").split())


def _is_statistic(table: Sheet, above: np.ndarray, row: int, name: str) -> bool:
    """Whether the row holds the named statistic of the rows above, to the decimals that it shows."""
    statistics = [f for names, some in _STATISTICS.items() if re.fullmatch(names, _key(name)) for f in some]
    with suppress(InputError):
        values = read_floats(table.part(np.append(above, row)))
        pairs = [
            (column[~np.isnan(column)], last) for column, last in zip(values[:-1].T, values[-1], strict=True)
        ]
        pairs = [(column, last) for column, last in pairs if len(column) > 1 and not np.isnan(last)]
        # One number may agree by chance.
        return len(pairs) > 1 and any(
            all(_rounds_to(statistic(column), last) for column, last in pairs) for statistic in statistics
        )
    return False


def _rounds_to(exact: float, shown: float) -> bool:
    decimals = next((count for count in range(9) if round(shown, count) == shown), 9)
    return bool(
        abs(exact - shown) <= min(0.5001 * 10.0**-decimals, 0.05 * abs(exact) + 0.005) + 1e-9 * abs(exact)
    )
