"""The set of parameters for which a claim holds.

The allowed values are parted until, on each part, the checker accepts a proof of the claim or a proof that it fails
throughout. If one part stays open there is no answer: the set is never guessed.
"""

import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from workbench.checker.certificates import report_on
from workbench.continuum import proofs
from workbench.continuum.admission import admit, negative_variance
from workbench.continuum.limits import QUICK, Budget
from workbench.continuum.obstacles import Cause, Obstacle, or_obstacle
from workbench.continuum.parameters.failures import failures
from workbench.continuum.parameters.family import Family, Values
from workbench.continuum.parameters.moving_lags import proof_without_cuts
from workbench.continuum.parameters.splitting import of_closed_ends, of_position, splits
from workbench.continuum.proofs import Json
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.assumptions.bounds import Bound
from workbench.formulas.assumptions.core import Case

MAX_PARTS = 100
# The first claims come from theorems and are cheap. Splitting where they say costs less than trying every witness.
_CLAIMS_TRIED_EARLY = 3


class Part(NamedTuple):
    """Some parameters have `values`, which may depend on the others, and of the others this is `known`."""

    known: Assumptions
    values: Values

    @property
    def bounds(self) -> tuple[Bound, ...]:
        fixed = (Bound(symbol, value, value, True, True) for symbol, value in self.values.items())
        return (*self.known.bounds, *fixed)

    def narrowed_to(self, case: Case) -> "Part":
        earlier = {symbol: value.xreplace(case.values) for symbol, value in self.values.items()}
        return Part(case.assumptions, earlier | case.values)


@dataclass(frozen=True)
class Cases:
    """A claim `holds_for` exactly this set of its `parameters`. The `certificate` has a claim for each part.

    With several parameters the set is one of tuples, in the order of `parameters`.

    >>> import workbench as wb
    >>> cases = wb.is_canonical("min(s,t) + c*s^2*t^2", "0:3/5, 2/5:1", assume="c >= 0").cases
    >>> cases.holds_for, wb.recheck(cases.certificate).valid
    ({0}, True)
    """

    parameters: tuple[sympy.Symbol, ...]
    holds_for: sympy.Set
    certificate: Json


def everywhere(known: Assumptions, certificate: Json) -> Cases:
    """The cases of a claim that is proved for all allowed values."""
    return Cases(known.symbols, _as_set([Part(known, {})], known.symbols), certificate)


def find_cases(question: Family, budget: Budget) -> Cases | Obstacle:
    known = question.setting.known
    waiting, holding, claims = [Part(known, {})], [], []
    for _ in range(MAX_PARTS):
        part = waiting.pop(0)
        match _settle(question, part, budget):
            case dict() as claim:
                claims.append(claim)
                holding += [part] if claim["claim"] == question.name else []
            case list() as cases:
                waiting += map(part.narrowed_to, cases)
            case None:
                return Obstacle(Cause.NOT_FOUND, f"the claim is open for {', '.join(map(str, part.bounds))}")
        if not waiting:
            certificate = copy.deepcopy({**question.setting.problem.header, "claims": claims})
            return Cases(known.symbols, _as_set(holding, known.symbols), certificate)
    return Obstacle(Cause.TOO_LARGE, f"the parameters fall into more than {MAX_PARTS} parts")


def _settle(question: Family, part: Part, budget: Budget) -> Json | list[Case] | None:
    """A claim that settles the question on the part; or else the cases into which to split it, if there are any."""
    narrowed = question.within(*part)
    decisive: list[sympy.Expr] = []
    candidates = _claims(narrowed, budget, decisive)
    return (
        _confirmed(question, part, itertools.islice(candidates, _CLAIMS_TRIED_EARLY))
        or next(splits(itertools.chain(of_position(narrowed), decisive), part.known), None)
        or _confirmed(question, part, candidates)
        or next(splits(itertools.chain(decisive, of_closed_ends(part.known)), part.known), None)
    )


def _confirmed(question: Family, part: Part, candidates: Iterator[Json]) -> Json | None:
    """The first of the claims that the checker accepts for the part, with nothing assumed that the user did not."""
    about = {**question.fields(), "parameters": _ranges(part), "values": None, "covariance": []}
    for candidate in candidates:
        claim = {**about, **candidate}
        report = report_on({**question.setting.problem.header, "claims": [claim]})
        if report.valid and (question.setting.is_asserted or not report.findings[0].assumptions):
            return claim
    return None


def _claims(question: Family, budget: Budget, decisive: list[sympy.Expr]) -> Iterator[Json]:
    """Claims that would settle the question for all its parameters. What they rest on is added to `decisive`."""
    setting = question.setting
    proof = or_obstacle(question.prove, QUICK if setting.known.symbols else budget)
    if isinstance(proof, Obstacle):
        proof = proof_without_cuts(question)
    try:
        if not isinstance(proof, Obstacle):
            yield {"claim": question.name, "proof": proof.proof, "covariance": admit(setting).proofs}
        if not setting.known.symbols:
            for outcome in question.refutations(setting, budget):
                yield {
                    "claim": f"not {question.name}",
                    "proof": outcome.proof,
                    "covariance": admit(setting).proofs,
                }
    except InputError:
        yield from _no_covariance(question)
    for failure in failures(question):
        decisive += failure.decisive
        yield failure.fields


def _no_covariance(question: Family) -> Iterator[Json]:
    setting = question.setting
    for times in () if setting.known.symbols else setting.squares:
        if (witness := negative_variance(setting, times, thorough=True)) is not None:
            proof = {key: witness.to_json()[key] for key in ("points", "vector")}
            yield {"claim": "not covariance", "on": proofs.intervals(times), "proof": proof}


def _ranges(part: Part) -> list[Json]:
    fixed = [
        {
            "name": symbol.name,
            "low": proofs.text(x),
            "high": proofs.text(x),
            "has_low": True,
            "has_high": True,
        }
        for symbol, x in part.values.items()
    ]
    return [*proofs.header(sympy.S.Zero, part.known)["parameters"], *fixed]


def _as_set(parts: list[Part], symbols: tuple[sympy.Symbol, ...]) -> sympy.Set:
    """A union of products of intervals; or, where one parameter bounds another, the set that a condition gives."""
    ranges = [{bound.symbol: _interval(bound) for bound in part.bounds} for part in parts]
    if len(symbols) == 1:
        return sympy.Union(*(intervals[symbols[0]] for intervals in ranges))
    if not any(interval.free_symbols for intervals in ranges for interval in intervals.values()):
        return sympy.Union(*(sympy.ProductSet(*(intervals[x] for x in symbols)) for intervals in ranges))
    # Symbols with no assumptions, lest SymPy take an inequality for true.
    plain = {symbol: sympy.Symbol(symbol.name) for symbol in symbols}
    conditions = (
        sympy.And(*(x for bound in part.bounds for x in _conditions(bound, plain))) for part in parts
    )
    return sympy.ConditionSet(tuple(plain.values()), sympy.Or(*conditions), sympy.Reals ** len(symbols))


def _interval(bound: Bound) -> sympy.Set:
    low, high = -sympy.oo if bound.low is None else bound.low, sympy.oo if bound.high is None else bound.high
    return sympy.Interval(low, high, not bound.has_low, not bound.has_high)


def _conditions(bound: Bound, plain: Values) -> Iterator[sympy.Basic]:
    symbol = plain[bound.symbol]
    if bound.low is not None and bound.low == bound.high:
        yield sympy.Eq(symbol, bound.low.xreplace(plain))
        return
    if bound.low is not None:
        yield sympy.Rel(symbol, bound.low.xreplace(plain), ">=" if bound.has_low else ">")
    if bound.high is not None:
        yield sympy.Rel(symbol, bound.high.xreplace(plain), "<=" if bound.has_high else "<")
