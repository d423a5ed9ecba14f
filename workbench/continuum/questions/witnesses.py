"""What shows that the separation equation fails."""

import math
from dataclasses import dataclass, field
from typing import Any

import mpmath
import sympy

from workbench.continuum import proofs
from workbench.continuum.bounds import Bounds
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Discrepancy
from workbench.continuum.wording.sentences import Sentence, formula, is_shown_exactly, say, valued
from workbench.domains.covers import Span
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import readable
from workbench.kernels.core import Kernel

_DIGITS_IN_JSON = 30
# Two numbers are shown to at least 12 digits, and to 4 beyond the first at which they differ, up to 40.
_FEWEST_DIGITS, _DIGITS_BEYOND, _MOST_DIGITS = 12, 4, 40


@dataclass(frozen=True)
class Witness:
    """Two times at which the separation equation fails: K(s,t) is `value`, but <s,t>_W is `projection`.

    If s = t, a variance remains at that time. `parameters` are the values at which the kernel was taken. Where the
    projection has no closed form, it is certain to lie within `bounds`, and `projection` has their certain digits.

    >>> import workbench as wb
    >>> witness = wb.is_independent("triangle", "1/5", "9/10", given="2/5:3/5").witness
    >>> witness.s, witness.t, witness.value, witness.projection
    (1/5, 9/10, 3/10, 11/30)
    """

    s: sympy.Expr
    t: sympy.Expr
    value: sympy.Expr
    projection: sympy.Expr
    given: tuple[Span, ...]
    parameters: dict[str, sympy.Expr] = field(default_factory=dict)
    bounds: Bounds | None = None

    @classmethod
    def of(cls, discrepancy: Discrepancy, instance: Setting) -> "Witness":
        times = instance.problem.sample.sorted([discrepancy.point, discrepancy.other])
        earlier, later, projection, bounds = times[0], times[-1], discrepancy.projection, None
        if isinstance(projection, Bounds):
            bounds, digits = projection, min(max(projection.digits, 1), 2 * _MOST_DIGITS)
            projection = sympy.Float(bounds.to_mpmath(digits + _FEWEST_DIGITS), digits)
        parameters = {symbol.name: number for symbol, number in instance.values}
        value = Kernel(instance.kernel)(earlier, later)
        return cls(earlier, later, value, projection, discrepancy.predictor.given, parameters, bounds)

    @property
    def remainder(self) -> sympy.Expr | Bounds:
        """The conditional covariance: the value less the projection."""
        return (
            self.value - self.projection if self.bounds is None else self.bounds.subtracted_from(self.value)
        )

    def comparison(self, name_of_projection: Sentence) -> Sentence:
        """The two numbers, to enough digits to tell them apart; or else with their difference."""
        own, remainder = formula("K({}, {})", self.s, self.t), self.remainder
        if self.bounds is None and is_shown_exactly(self.value) and is_shown_exactly(self.projection):
            return say(
                "${}$, but ${}$.", valued(own, self.value), valued(name_of_projection, self.projection)
            )
        gap = remainder.to_mpmath(3) if isinstance(remainder, Bounds) else to_digits(remainder, 3)
        shared_digits = math.ceil(mpmath.log10(max(abs(to_digits(self.value, 3) / gap), 1)))
        digits = max(_FEWEST_DIGITS, shared_digits + _DIGITS_BEYOND)
        if digits > _MOST_DIGITS:
            difference = formula("{} - {}", own, name_of_projection)
            return say("${}$, and ${}$.", valued(own, self.value), valued(difference, remainder))
        projection = self.projection if self.bounds is None else self.bounds
        return say(
            "${}$, but ${}$.", valued(own, self.value, digits), valued(name_of_projection, projection, digits)
        )

    def to_json(self) -> dict[str, Any]:
        projection: dict[str, Any] = {"exact": None, "decimal": str(self.projection)}
        if self.bounds is None:
            projection = _exact_and_decimal(self.projection)
        else:
            projection["bounds"] = [f"{end:g}" for end in self.bounds.decimals()]
        return {
            "s": readable(self.s),
            "t": readable(self.t),
            "value": _exact_and_decimal(self.value),
            "projection": projection,
            "given": [[readable(end) for end in span] for span in self.given],
            "parameters": {name: readable(value) for name, value in self.parameters.items()},
        }


def _exact_and_decimal(number: sympy.Expr) -> dict[str, str]:
    return {
        "exact": readable(number),
        "decimal": mpmath.nstr(to_digits(number, _DIGITS_IN_JSON), _DIGITS_IN_JSON),
    }


def witness_proof(discrepancy: Discrepancy, taken_from: str = "first") -> proofs.Json:
    """The discrepancy as the checker reads it."""
    times = {"point": proofs.text(discrepancy.point), "other": proofs.text(discrepancy.other)}
    return {**times, "taken_from": taken_from, **discrepancy.proof}
