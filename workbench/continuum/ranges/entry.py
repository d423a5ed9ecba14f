"""The least and the greatest value of K(s, t) over all completions of a partial covariance."""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy

from workbench.arguments import whole_number
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.norms.ranges import Ends, Entry, ends_of_range
from workbench.continuum import proofs
from workbench.continuum.admission import Admission
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.completion import Completion, complete
from workbench.continuum.contractions.blocks import OtherCompletion
from workbench.continuum.contractions.contraction import extreme_completions
from workbench.continuum.limits import QUICK, TIME_LIMIT, Budget, attempt, budget_for
from workbench.continuum.norms.certifying import (
    MAX_CERTIFIED_DIGITS,
    Value,
    accepted,
    as_value,
    checked,
    in_words,
    stated,
    valid_setting,
    value_as_json,
)
from workbench.continuum.norms.times import overlaps_between, times_in
from workbench.continuum.obstacles import Cause, NoClosedForm, Obstacle, or_obstacle
from workbench.continuum.proofs import Json
from workbench.continuum.ranges.search import Search
from workbench.continuum.reading import on_cover
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, as_latex, formula, mathematics, say
from workbench.deadline import Deadline
from workbench.domains.covers import Cover
from workbench.formulas.assumptions import Assume
from workbench.kernels.core import Kernel

# The share of the time that a closed form may take before an enclosure is sought instead.
_SHARE_OF_A_CLOSED_FORM = 0.5
_REASONS = {
    "known": "The two times lie in one interval, where the value is given.",
    "unique": "The completion is unique between the two times.",
    "gap": "Nothing links the two times, so only the Cauchy-Schwarz inequality binds them.",
    "overlap": "That is the canonical value, less and plus the two standard deviations that the overlap leaves.",
    "points": "The angles between the values at the overlaps are bound only by the triangle inequality.",
    "paths": "Each end comes from the shortest path between the two variables through the overlaps.",
    "subsets": "Each end comes from the shortest path between the two variables through points of the overlaps.",
}


class _Found(NamedTuple):
    low: Value
    high: Value
    certificate: Json


class EntryRange(tuple[Value, Value]):
    """The pair (`low`, `high`) for the two times `at`, each exact or `Bounds`, with a `certificate` for `recheck`.

    It `is_sharp` if both ends were worked out, exactly or to digits. If not, their `Bounds` reach from an `outer`
    bound, which no completion passes, to an `inner` one, which some completion does.

    >>> low, high = found = entry_range("min(s,t)", "1/5", "9/10", cover="0:3/5, 2/5:1")
    >>> low, found.is_sharp
    (1/5 - sqrt(3)/10, True)
    """

    kernel: Kernel
    cover: Cover
    at: tuple[sympy.Expr, sympy.Expr]
    certificate: Json
    assumptions: tuple[str, ...]

    @property
    def low(self) -> Value:
        return self[0]

    @property
    def high(self) -> Value:
        return self[1]

    @property
    def is_sharp(self) -> bool:
        return "inner" not in self._proof

    @property
    def outer(self) -> tuple[sympy.Expr, sympy.Expr]:
        """Every completion's value lies between these two numbers."""
        return _end_of(self.low, "low"), _end_of(self.high, "high")

    @property
    def inner(self) -> tuple[sympy.Expr, sympy.Expr] | None:
        """Every value between these two numbers is that of a completion. None if no such two are known."""
        low, high = _end_of(self.low, "high"), _end_of(self.high, "low")
        return None if isinstance(self.low, Bounds) and low > high else (low, high)

    def completions(
        self, time_limit: float = TIME_LIMIT
    ) -> tuple[Completion, Completion] | tuple[OtherCompletion, OtherCompletion]:
        """Two completions, which attain the least and the greatest value. One overlap must part the two times.

        >>> least, greatest = entry_range("min(s,t)", "1/5", "9/10", cover="0:3/5, 2/5:1").completions()
        >>> greatest("1/5", "9/10")
        sqrt(3)/10 + 1/5
        """
        if isinstance(self.low, sympy.Expr) and self.low == self.high:
            canonical = complete(self.kernel, self.cover, time_limit=time_limit)
            return canonical, canonical
        return extreme_completions(self.kernel, self.cover, *self.at, Deadline(time_limit))

    @property
    def _proof(self) -> Json:
        return dict(self.certificate["claims"][0]["proof"])

    def _sentences(self) -> list[Sentence]:
        entry = formula("K({}, {})", *self.at)
        ends = (
            say("${}$", in_words(formula("{} {}", mathematics(word, f"\\{word}"), entry), end))
            for word, end in zip(("min", "max"), self, strict=True)
        )
        reason = say(_REASONS[self._proof["by"]]) if self.is_sharp else self._brackets()
        assumed = (say("Assumed: {}.", x) for x in self.assumptions)
        return [say("Over all completions on ${}$:", self.cover), *ends, reason, *assumed]

    def _brackets(self) -> Sentence:
        taken = "" if self.inner is None else " Every value between the two brackets is taken."
        return say("The ends are only bracketed: no completion lies beyond the brackets.{}", taken)

    def __str__(self) -> str:
        return "\n".join(self._sentences())

    def latex(self) -> str:
        """A paragraph, for a document that loads amsmath."""
        heading, low, high, *others = map(as_latex, self._sentences())
        return " ".join([heading, f"{low} and {high}.", *others])

    _repr_markdown_ = latex

    def to_json(self) -> Json:
        return {
            "at": [proofs.text(time) for time in self.at],
            "cover": proofs.intervals(self.cover.intervals),
            "least": value_as_json(self.low),
            "greatest": value_as_json(self.high),
            "is_sharp": self.is_sharp,
            "assumptions": list(self.assumptions),
            "certificate": self.certificate,
        }


def _end_of(value: Value, which: str) -> sympy.Expr:
    return sympy.Rational(getattr(value, which)) if isinstance(value, Bounds) else value


def entry_range(
    kernel: Any,
    first: Any,
    second: Any,
    cover: Any = None,
    assume: Assume = None,
    digits: int = 15,
    time_limit: float | Deadline = TIME_LIMIT,
    assume_covariance: bool = False,
) -> EntryRange:
    """The least and the greatest value at two times, over all covariances that agree with the kernel on the cover.

    Each end is exact where a closed form is found. Otherwise it is `Bounds`, which aim at `digits`, counted against
    the variances.

    >>> entry_range("min(s,t)", "1/4", "1", cover="0:1/2, 1/2:1")
    (0, 1/2)
    >>> low, high = entry_range("min(s,t)", "1/5", "9/10", cover="0:1/2, 1/4:3/4, 3/5:1")
    >>> round(float(low), 9), round(float(high), 9)
    (-0.046357316, 0.409544512)
    """
    deadline, digits = Deadline.of(time_limit), whole_number(digits, "digits", 1, MAX_CERTIFIED_DIGITS)
    source, omega = on_cover(kernel, cover, assume, deadline)
    x, y = times_in(omega, first, second)
    setting, admission, assumed = valid_setting(source, omega, assume_covariance, deadline)
    question = (setting, admission, omega, x, y, digits)
    # Only across one overlap is there a long search for a closed form.
    is_long = len(overlaps_between(omega, x, y)) == 1
    first_part = deadline.part(_SHARE_OF_A_CLOSED_FORM) if is_long else deadline
    found = attempt(first_part, _search, *question, budget_for(deadline))
    if is_long and isinstance(found, Obstacle) and found.cause is Cause.OUT_OF_TIME:
        found = attempt(deadline, _search, *question, QUICK)
    if isinstance(found, Obstacle):
        raise NoClosedForm(f"no range was proved at ({x}, {y}): {found}")
    result = EntryRange(found[:2])
    result.kernel, result.cover, result.at = source, omega, (x, y)
    result.certificate, result.assumptions = found.certificate, assumed
    return result


def _search(
    setting: Setting,
    admission: Admission,
    cover: Cover,
    x: sympy.Expr,
    y: sympy.Expr,
    digits: int,
    budget: Budget,
) -> _Found | Obstacle:
    problem, at = setting.problem, [proofs.text(x), proofs.text(y)]
    crossed = overlaps_between(cover, x, y)
    between = Cover(cover.intervals[crossed.start : crossed.stop + 1], cover.assumptions)

    def certified(propose: Callable[[], Json | Obstacle]) -> _Found | Obstacle:
        if isinstance(proof := propose(), Obstacle):
            return proof

        def ends(scope: Scope) -> Ends:
            return ends_of_range(Entry.read(at, proofs.intervals(cover.intervals), scope), proof, scope)

        low, high = (as_value(end, problem) for end in checked(problem, ends))
        claim = {"claim": "range", "at": at, "ends": [stated(low), stated(high)], "proof": proof}
        return _Found(low, high, accepted(claim, cover, setting, admission))

    obstacles = []
    for method in Search(setting, between, x, y, digits, budget).methods:
        if isinstance(found := or_obstacle(certified, method), _Found):
            return found
        obstacles.append(found)
    return obstacles[-1]
