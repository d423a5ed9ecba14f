"""Which columns of a wide table are times, which names the subjects, and which are something else."""

import re
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from workbench.errors import InputError
from workbench.files.curves.quantities import unlike_columns
from workbench.files.curves.summaries import is_summary_word
from workbench.files.numerals import is_text, looks_numeric, read_floats
from workbench.files.sheet import Sheet, folded, listed, quoted
from workbench.files.times import looks_like_moment
from workbench.stamps import LONE_OCCASION, TIME_WORD, Stamp, find_stamp, is_time_zero, stamp_numbers

_SUBJECT = (
    r"subj(?:ect)?|patient|participant|person|respondent|individual|child|student|animal|mouse|rat|chick|plant"
    r"|plot|case|record|curve|sample|unit|series|station|row|proband|obs(?:ervation)?"
)
_NUMBER = r"no|nr|num|number|code|key|#|№"
_ID_HEADING = re.compile(
    rf"|.*\bid|id\b\D*|idnum|id(?:no|nr)|(?:p|s|pt|pat|u?subj|uu?|user)id|seqn|mrn|name|index|unnamed: 0"
    rf"|(?:{_SUBJECT})s? ?(?:id|name|{_NUMBER})?|(?:\D* )?(?:{_NUMBER})"
)
_COVARIATE = re.compile(
    r"(?:age|sex|gender|male|female|group|grp|arm|treatment|treat|trt|tx|condition|cohort|site|cent(?:er|re)|clinic"
    r"|dose|batch|block|rep|replicate|class|label|race|ethnicity|education|smoker|smoking|status|diet|region"
    r"|year|birth ?year|bmi|weight|height|income|lat|lon|latitude|longitude)(?: (?:group|years?|yrs|kg|cm|mg))?"
    r"(?: ?\(.*\))?"
)
_BROKEN_HEADING = re.compile(r"#.+|[+-]?inf(inity)?|n/?a|nan|null", re.IGNORECASE)
# These begin the heading of a covariate whatever follows, as in "age at entry" and "dose mg/kg".
_COVARIATE_START = re.compile(r"(?:baseline )?(age|alter|edad|âge|dose|dosage|dosis|sex|gender|iq|bmi)\b")
_FIRST_OCCASION = re.compile(r"pre(?:[ -]?(?:test|op|treatment))?|before|baseline|start|initial")
_OCCASION = re.compile(
    r"\b(?:pre|post|mid|before|after|during|baseline|screen|run.?in|start|end\b|first|last|initial|final|follow)"
)
# Fewer consecutive whole numbers than this may be measurements by chance.
_RUN_THAT_NUMBERS_ROWS = 5


@dataclass(frozen=True)
class Roles:
    """The columns of measurements, the time in each one's heading (none if no heading has one), and the ids."""

    measured: list[int]
    stamps: list[str]
    id_column: int | None
    others: list[int]


def is_id_heading(heading: str) -> bool:
    """Whether a heading is one that columns of ids have, such as "Patient no." or "subjectID"."""
    return heading == "...1" or bool(
        _ID_HEADING.fullmatch(_words(heading))
    )  # readr calls a blank heading ...1


def _words(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)|[_.]", " ", heading)
    return folded(spaced)


def time_stamps(headings: dict[int, str]) -> dict[int, str]:
    """The time in each heading of the commonest form: a number, a date, or a number inside fixed words."""
    if _are_ranges(list(headings.values())):
        return {}
    forms: dict[object, dict[int, Stamp]] = {}
    for j, heading in headings.items():
        if looks_numeric(heading) or looks_like_moment(heading):
            forms.setdefault(looks_numeric(heading), {})[j] = Stamp(("", ""), heading, hyphenated=False)
        elif (stamp := find_stamp(heading)) and not is_id_heading(heading):
            forms.setdefault(stamp.words, {})[j] = stamp
    commonest = max(forms.values(), key=len, default={})
    if not commonest or (len(commonest) == 1 and len(headings) > 2):
        return {}
    numbers = stamp_numbers(list(commonest.values()), [headings[j] for j in commonest])
    stamps = dict(zip(commonest, numbers, strict=True))
    words = next(iter(commonest.values())).words
    # "Baseline" before "week 1" is time 0, and so is "T" after "T-1".
    before, after = min(stamps) - 1, max(stamps) + 1
    has_zero = any(not number.strip("0.,+-") for number in numbers)
    if not has_zero and not looks_like_moment(numbers[0]):
        if is_time_zero(headings.get(before, ""), numbers):
            return {before: "0", **stamps}
        if words[0] and folded(headings.get(after, "")) == words[0] and numbers[-1].startswith("-"):
            return {**stamps, after: "0"}
    return stamps


def _are_ranges(headings: list[str]) -> bool:
    """Whether headings such as 10-14 and 15-19 follow each other as ranges, and so are not months and days."""
    ends = [int(end) for text in headings if re.fullmatch(r"\d\d?-\d\d?", text) for end in text.split("-")]
    return len(ends) > 2 and ends == sorted(ends)


def find_roles(
    headings: list[str], body: Sheet, free: list[int], stamps: dict[int, str], id_column: int | None
) -> Roles:
    """Sort the `free` columns, those that no option named, into measurements, ids and the rest."""
    naming = [j for j in free if j not in stamps and _names_rows(headings[j], body.cells[:, j])]
    measured = list(stamps) or _measured_without_times(
        headings, body, [j for j in free if j not in naming], naming
    )
    if not measured:
        raise InputError("found no columns of numbers under the header")
    others = sorted(set(free) - set(measured))
    if id_column is None and naming:
        distinct = [j for j in naming if len(set(body.cells[:, j])) == len(body.rows)]
        if not (distinct or stamps):
            raise InputError(
                f"the header holds no times and the names in column {body.columns[naming[0]]} repeat, so this"
                " looks like a long table (one measurement a row), not a wide one (one curve a row)"
            )
        id_column = distinct[0] if distinct else None
    return Roles(measured, list(stamps.values()), id_column, others)


def _names_rows(heading: str, cells: np.ndarray) -> bool:
    return is_id_heading(heading) or 2 * sum(map(is_text, cells)) > len(cells)


def numbers_the_rows(values: np.ndarray) -> bool:
    """Whether the first column counts up in ones, as no other does."""
    counts_up = (np.diff(values[:, :2], axis=0) == 1).all(axis=0) & (values[0, :2] % 1 == 0)
    return (
        len(values) >= _RUN_THAT_NUMBERS_ROWS and values.shape[1] > 2 and counts_up.tolist() == [True, False]
    )


def _numbers_subjects(values: np.ndarray) -> bool:
    """Whether the first column counts the rows. In a short table it must also start above all the rest."""
    first, rest = values[:, 0], values[:, 1:]
    is_serial = len(first) > 2 and (np.diff(first) == 1).all()
    return numbers_the_rows(values) or bool(is_serial and not (rest >= first[0]).any())


def _measured_without_times(
    headings: list[str], body: Sheet, numeric: list[int], naming: list[int]
) -> list[int]:
    """Under a header of words (pre, mid, post), the numeric columns less ids, covariates and summaries.

    A column that turns out to number the rows is added to `naming`.
    """
    named = _named_covariates({j: headings[j] for j in numeric})
    measured = [j for j in numeric if j not in named and not is_summary_word(headings[j])]
    if len(measured) < 2:
        measured = numeric  # Then height, weight and the like are themselves the variables.
    if len(measured) < 3:
        return measured
    words = [_words(headings[j]) for j in measured]
    values = read_floats(body.part(columns=measured))
    if not naming and _numbers_subjects(values) and not _OCCASION.search(words[0]):
        naming.append(measured[0])
        measured, words, values = measured[1:], words[1:], values[:, 1:]
    # Nothing is measured before "pre" or "baseline", unless its heading says so.
    start = next((k for k, text in enumerate(words) if _OCCASION.search(text)), 0)
    if _FIRST_OCCASION.fullmatch(words[start]) and len(measured) - start > 1:
        measured, values = measured[start:], values[:, start:]
    for edge in unlike_columns(values):
        if not _OCCASION.search(_words(headings[measured[edge]])):
            raise InputError(
                f"column {body.columns[measured[edge]]} is unlike the others and the header holds no times;"
                " name it with --id or delete it or, if it is a measurement, head the columns with their times"
            )
    return measured


def _named_covariates(headings: dict[int, str]) -> list[int]:
    """The columns headed as covariates are. A word that begins several headings names what was measured."""
    words = {j: _words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)) for j, text in headings.items()}
    starts = {j: found[1] for j, text in words.items() if (found := _COVARIATE_START.match(text))}
    counts = Counter(starts.values())
    return [
        j
        for j, text in words.items()
        if _COVARIATE.fullmatch(text) or (j in starts and counts[starts[j]] == 1)
    ]


def refuse_lost_times(headings: list[str], body: Sheet, roles: Roles, row: int) -> None:
    """Refuse to skip a column of numbers that may be a time with a mistyped or missing heading."""
    first, last = roles.measured[0], roles.measured[-1]
    for j in roles.others:
        if not any(map(looks_numeric, body.cells[:, j])):
            continue
        if not headings[j] and (j > first or not all(map(str.isalnum, body.cells[:, j]))):
            raise InputError(f"column {body.columns[j]} has numbers but no time in the header (row {row})")
        stands_among_times = first < j < last and bool(roles.stamps)
        other_headings = [headings[k] for k in roles.others if k != j]
        if (
            stands_among_times
            or _BROKEN_HEADING.fullmatch(headings[j])
            or (roles.stamps and j in (first - 1, last + 1) and LONE_OCCASION.fullmatch(_words(headings[j])))
            or _may_be_a_time(headings[j], headings[first], other_headings)
        ):
            odd, usual = quoted(headings[j]), quoted(headings[first])
            raise InputError(f"the heading {odd} (row {row}) is not a time like {usual}")


def _may_be_a_time(heading: str, time_heading: str, other_headings: list[str]) -> bool:
    """Whether a heading with a digit may be a time, as against a covariate such as CD4 or HbA1c."""
    if not any(map(str.isdigit, heading)) or is_id_heading(heading) or is_summary_word(heading):
        return False
    stamp = find_stamp(heading)
    if (
        stamp is None
        or not re.match(r"[^\W\d]{2}\w*$", heading)
        or TIME_WORD.fullmatch(stamp.words[0].strip("_"))
    ):
        return True
    is_misspelt = SequenceMatcher(None, stamp.words[0], folded(time_heading)).ratio() > 0.5
    in_a_series = any(other and other.words == stamp.words for other in map(find_stamp, other_headings))
    usual = find_stamp(time_heading)
    spells_a_minus = usual is not None and stamp.words[0] in (usual.words[0] + "m", usual.words[0] + "minus")
    return is_misspelt or spells_a_minus or (in_a_series and not stamp.words[0].startswith("cov"))


def refuse_transposed(headings: list[str], body: Sheet, roles: Roles) -> None:
    """Refuse a table whose first column is the times, and whose other columns are the subjects."""
    if folded(headings[0]).split(" (")[0] not in ("time", "t") or not all(
        map(looks_numeric, body.cells[:, 0])
    ):
        return
    following = headings[next((j for j in roles.measured if j), 0)]
    stamp = find_stamp(following)
    if (
        looks_numeric(following)
        or looks_like_moment(following)
        or (stamp and any(map(TIME_WORD.fullmatch, stamp.words)))
    ):
        return
    raise InputError(
        f"the times run down the first column and {listed(headings[1:3])}, ... are not times, so this is not a"
        " wide table (one curve a row); transpose it, or read it as a long table"
    )
