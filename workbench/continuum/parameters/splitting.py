"""Parting the allowed values of the parameters where the answer to a question may change."""

import itertools
from collections.abc import Iterable, Iterator

import sympy

from workbench.continuum.obstacles import Cause, Obstructed
from workbench.continuum.parameters.failures import failures, squares_of, variances
from workbench.continuum.parameters.family import Family
from workbench.continuum.setting import Setting
from workbench.errors import InputError
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.assumptions.core import Case
from workbench.formulas.vocabulary import s, t

# How many special values of the parameters an undecided family is tried at.
_SPECIAL_INSTANCES = 12
# A lag that may shrink to 0 makes ever more cuts, and splitting by their order would not end.
_CUTS_ORDERED = 16


def splits(formulas: Iterable[sympy.Expr], known: Assumptions) -> Iterator[list[Case]]:
    """For each factor of the formulas that may change sign, the cases of its signs, if they can be told."""
    seen = set()
    for formula in formulas:
        for factor in sympy.Mul.make_args(formula):
            base = factor.base if factor.is_Pow else factor
            if base in seen or base.has(s, t) or not base.free_symbols:
                continue
            seen.add(base)
            try:
                cases = known.cases(_halving(base, known) or base)
            except InputError:
                continue
            if len(cases) > 1:
                yield cases


def _halving(factor: sympy.Expr, known: Assumptions) -> sympy.Expr | None:
    """What cuts a bounded range in two, in place of a polynomial of high degree that may vanish in it.

    Its root is seldom more than an accident of one witness, and on a shorter range another witness serves.
    """
    symbol, *others = factor.free_symbols
    (bound,) = (x for x in known.bounds if x.symbol == symbol)
    if others or bound.low is None or bound.high is None or not factor.is_polynomial(symbol):
        return None
    if sympy.degree(factor, symbol) <= 2 or len(known.cases(factor)) == 1:
        return None
    return symbol - (bound.low + bound.high) / 2


def of_position(question: Family) -> Iterator[sympy.Expr]:
    """Formulas whose signs say how the kernel's breaks lie among the question's times, and where a variance is 0."""
    problem = question.setting.problem
    pieces, spans = problem.pieces, [span for square in squares_of(question) for span in square]
    if (equation := question.open_equation()) is not None:
        spans = [*equation.given, *equation.first, *(equation.second or ()), *spans]
    ends = list(dict.fromkeys(end for span in spans for end in span))
    yield from pieces.gates_in_parameters
    yield from (cut - end for cut in pieces.cuts for end in ends)
    yield from (lag - (x - y) for lag in pieces.lags for x, y in itertools.permutations(ends, 2))
    if equation is not None:
        yield from variances(problem, [end for span in equation.given for end in span])
    if any(lag.free_symbols for lag in pieces.lags):
        if len((grid := pieces.grid(spans)).cuts) > _CUTS_ORDERED:
            raise Obstructed("a lag that is a parameter makes too many cuts", Cause.TOO_LARGE)
        # Steps of a lag make more cuts. Each must keep its place among the others, and stay in or out of the times.
        steps = (cut + sense * lag for cut in grid.cuts for lag in grid.lags for sense in (1, -1))
        in_order = problem.sample.sorted([*grid.cuts, *steps])
        yield from (later - earlier for earlier, later in itertools.pairwise(in_order))


def of_closed_ends(known: Assumptions) -> Iterator[sympy.Expr]:
    """Formulas that vanish at the ends which the parameters attain, where a kernel often degenerates."""
    for bound in known.bounds:
        yield from [bound.symbol - bound.low] if bound.has_low else []
        yield from [bound.symbol - bound.high] if bound.has_high else []


def special_instances(question: Family) -> Iterator[Setting]:
    """The setting at values of the parameters from every side of each split."""
    setting = question.setting
    decisive = (formula for failure in failures(question) for formula in failure.decisive)
    cases = itertools.chain.from_iterable(
        splits(itertools.chain(of_position(question), decisive), setting.known)
    )
    for case in itertools.islice(cases, _SPECIAL_INSTANCES):
        free = case.assumptions.generic_sample()
        values = free | {symbol: value.xreplace(free) for symbol, value in case.values.items()}
        yield setting.instance(tuple((symbol, values[symbol]) for symbol in setting.known.symbols))
