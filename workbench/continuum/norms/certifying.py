"""From the checker's numbers to the user's, and from a proof to a certificate that the checker has accepted."""

import copy
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import mpmath
import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Term
from workbench.checker.certificates import report_on
from workbench.checker.rules.norms.norm import BITS, Number
from workbench.continuum import proofs
from workbench.continuum.admission import ASSUMPTION, Admission, admitted
from workbench.continuum.bounds import Bounds
from workbench.continuum.closed_forms.translation import Translator, parameters_of
from workbench.continuum.obstacles import ONLY_NUMBERS, Cause, NoClosedForm, Obstacle, Obstructed
from workbench.continuum.problem import Problem, Verified
from workbench.continuum.proofs import Json
from workbench.continuum.reading import listed_cliques, setting_of
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, formula, mathematics, valued
from workbench.deadline import Deadline
from workbench.domains.covers import CliqueTree
from workbench.formulas.algebra import size, tidy
from workbench.formulas.evaluation import to_digits
from workbench.formulas.printing import readable
from workbench.kernels import Kernel, NumericalKernel

MAX_CERTIFIED_DIGITS = 100
Value: TypeAlias = sympy.Expr | Bounds
# Sums no larger than this are also tried multiplied out, which often reads better.
_LARGEST_EXPANDED = 200
# A formula with more nodes than this is printed as a decimal alone.
_LARGEST_SHOWN, _DIGITS_SHOWN = 80, 12


def valid_setting(
    kernel: Kernel, cover: CliqueTree, assume_covariance: bool, deadline: Deadline
) -> tuple[Setting, Admission, tuple[str, ...]]:
    """The kernel on the squares, the proofs that it is a covariance there, and what is assumed instead of any."""
    if isinstance(kernel, NumericalKernel):
        raise NoClosedForm(f"nothing can be proved: {ONLY_NUMBERS}")
    setting = setting_of(kernel, cover.assumptions, cover.cliques, assume_covariance)
    admission = admitted(setting, deadline)
    assumed = (*admission.assumed, *getattr(kernel, "unproved", ()))
    if assumed and not assume_covariance:
        raise NoClosedForm(
            f"it is not proved that {' or that '.join(assumed)}{f' ({admission.doubt})' if admission.doubt else ''}; "
            "to take it as given, say assume_covariance=True (--assume-covariance)"
        )
    return setting, admission, assumed


def as_value(number: Number, problem: Problem) -> Value:
    """A formula in its shortest form, or bounds that are a little wider than the ball, and short to write."""
    if isinstance(number, Term):
        return shortest(Translator(parameters_of(problem))(number))
    if not number.is_finite():
        raise Obstructed("the enclosure is not finite", Cause.NOT_CONFIRMED)
    tight = Bounds.of(number)
    margin = max((tight.high - tight.low) / 64, Fraction(1, 2**BITS))
    unit = Fraction(2) ** (margin.numerator.bit_length() - margin.denominator.bit_length())
    return Bounds((tight.low // unit - 1) * unit, (tight.high // unit + 2) * unit)


def shortest(formula: sympy.Expr) -> sympy.Expr:
    brief = tidy(formula)
    return min(brief, sympy.expand(brief), key=size) if size(brief) <= _LARGEST_EXPANDED else brief


def stated(value: Value) -> Any:
    """As a certificate states it. +∞ is None."""
    if isinstance(value, Bounds):
        return [str(value.low), str(value.high)]
    return None if value is sympy.oo else proofs.text(value)


def value_as_json(value: Value) -> Json:
    """The `exact` formula or None, and decimals `low` and `high` that bound it if it is a finite number."""
    is_finite_number = isinstance(value, Bounds) or (value.is_number and value.is_finite is not False)
    bounds = (value if isinstance(value, Bounds) else Bounds.around(value, 20)) if is_finite_number else None
    low, high = (f"{end:g}" for end in bounds.decimals(MAX_CERTIFIED_DIGITS)) if bounds else (None, None)
    exact = None if isinstance(value, Bounds) else readable(value)
    return {"exact": exact, "low": low, "high": high}


def accepted(claim: Json, cover: CliqueTree, setting: Setting, admission: Admission) -> Json:
    """The certificate of a claim about a cover. Obstructed unless the checker accepts it, with no new assumption."""
    whole = {**claim, "values": None, "covariance": admission.proofs}
    about = {"cover": listed_cliques(cover), "claims": [whole]}
    certificate = copy.deepcopy({**setting.problem.header, **about})
    report = report_on(certificate)
    if not report.valid:
        raise Obstructed(f"the checker could not confirm it: {report.failure}", Cause.NOT_CONFIRMED)
    if report.findings[0].assumptions and admission.is_proved:
        raise Obstructed(f"it is not proved that {ASSUMPTION}", Cause.NOT_CONFIRMED)
    return certificate


def checked(problem: Problem, rule: Callable[[Scope], Verified]) -> Verified:
    """What one of the checker's rules returns. Obstructed if it objects."""
    found = problem.check(rule)
    if isinstance(found, Obstacle):
        raise Obstructed(found.reason, found.cause)
    return found


def in_words(name: Sentence, value: Value) -> Sentence:
    """For mathematics mode: that a quantity has a value, which may hold parameters, or lies between bounds."""
    if isinstance(value, Bounds):
        return valued(name, value, MAX_CERTIFIED_DIGITS)
    if value in (sympy.oo, -sympy.oo):
        sign = "+" if value > 0 else "-"
        return formula("{} = {}", name, mathematics(f"{sign}∞", f"{sign}\\infty"))
    if value.free_symbols or value.is_Rational:
        return formula("{} = {}", name, value)
    decimal = mpmath.nstr(to_digits(value, _DIGITS_SHOWN), _DIGITS_SHOWN)
    return (
        formula("{} = {} = {}…", name, value, decimal)
        if size(value) <= _LARGEST_SHOWN
        else valued(name, value)
    )
