"""Formulas that are sums of products u(s) v(t): finite rank, and Markov processes of any order."""

from collections.abc import Iterator

import sympy

from workbench.continuum.piecewise.separable import separate
from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import at
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import product_of, rank_one, step, sum_of
from workbench.formulas.algebra import factored, tidy
from workbench.formulas.branches import has_branches, value_at
from workbench.formulas.constants import size
from workbench.formulas.vocabulary import s, t


def one_product(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """u(s) v(t) has rank one if u/v is constant, and is Markov if it increases."""
    if not prover.trial.has_rank_one(formula):
        return
    for u, v in _separations(prover, formula):
        if has_branches(u / v):
            # Equal factors with branches need not be spelled alike, so their ratio is read at the interval's ends.
            ratios = (value_at(u / v, {s: end}, prover.trial.sign) for end in prover.span)
            yield from (rank_one(ratio, v) for ratio in ratios if prover.trial.sign(ratio) == 1)
            continue
        if not (ratio := prover.trial.simplified(u / v)).has(s):
            yield rank_one(ratio, v)
            continue
        common = _common_factor(u, v)
        for shared in dict.fromkeys([sympy.S.One, common]):
            if sign := prover.trial.sign(v / shared):
                rising, falling = sign * u / shared, sign * v / shared
                wronskian = factored(rising.diff(s) * falling - rising * falling.diff(s))
                for spelling in ({"wronskian": wronskian}, {}):
                    markov = step("markov", rising=rising, falling=falling, **spelling)
                    yield product_of(rank_one(sympy.S.One, shared), markov)


def _separations(prover: Prover, formula: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """u and v, both in s: from the factors as they stand, after factoring, and from a row and a column."""
    for spell in (lambda x: x, lambda x: x if has_branches(x) else factored(x)):
        u, v = sympy.expand_power_exp(spell(formula), deep=True).as_independent(t, as_Add=False)
        if not v.has(s):
            yield u, at(v, s, s)
    low, high = prover.span
    for x, y in ((high, high), (low, low), ((2 * low + high) / 3, (low + 2 * high) / 3)):
        corner = value_at(formula, {s: x, t: y}, prover.trial.sign)
        if prover.trial.sign(corner):
            yield at(formula, s, y), at(formula, x, s) / corner
            return


def _common_factor(u: sympy.Expr, v: sympy.Expr) -> sympy.Expr:
    """The whole powers that u and v share. They may change sign, which a Markov kernel's factors may not."""
    of_u, of_v = (dict(x.as_powers_dict()) for x in (u, v))
    shared = (base for base in of_u if base.has(s) and base in of_v)
    return sympy.Mul(
        *(x ** min(of_u[x], of_v[x]) for x in shared if of_u[x].is_Integer and of_v[x].is_Integer)
    )


def finite_rank(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Complete the squares of a symmetric sum of products, as in Cholesky's method."""
    if not prover.trial.vanishes(formula - at(formula, t, s)):
        return
    rows = {at(key, s, s): separate(coefficient, s) for key, coefficient in separate(formula, t).items()}
    table = {(x, y): tidy(rows[x].get(y, sympy.S.Zero)) for x in rows for y in rows}
    squares = []
    for pivot in sorted(rows, key=size):
        if prover.trial.sign(weight := table[pivot, pivot]) == 1:
            shares = {key: tidy(table[pivot, key] / weight) for key in rows}
            squares.append(rank_one(weight, sympy.Add(*(share * key for key, share in shares.items()))))
            table = {(x, y): tidy(entry - table[x, pivot] * shares[y]) for (x, y), entry in table.items()}
    if squares and all(map(prover.trial.vanishes, table.values())):
        yield sum_of(*squares)
