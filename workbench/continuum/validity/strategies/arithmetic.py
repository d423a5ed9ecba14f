"""Taking a formula apart into terms and factors that are covariances, or spelling it another way."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import at, constant_and_rest, is_joint, joint_parts, terms_of
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import product_of, rank_one, sum_of
from workbench.formulas.algebra import factored
from workbench.formulas.branches import has_branches
from workbench.formulas.vocabulary import s, t

_LARGEST_GROUP = 3  # of terms or factors that are tried together
_MOST_GROUPS = 130  # all groups of up to three out of nine


def constant(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    if not (level := prover.trial.simplified(formula)).has(s, t):
        yield rank_one(level)


def term_by_term(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    if formula.is_Add and all(map(prover.trial.may_be_covariance, formula.args)):
        yield from together(prover, sum_of, formula.args)


def groups_of_terms(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """What is no covariance alone, such as -st, may be one together with a few of the other terms."""
    if not formula.is_Add:
        return
    for terms in dict.fromkeys([formula.args, tuple(terms_of(formula))]):
        good = [term for term in terms if prover.trial.may_be_covariance(term) and prover.covariance(term)]
        doubtful = [term for term in terms if term not in good]
        for chosen in _groups(good, smallest=0):
            if doubtful and len(chosen) < len(good):
                others = (term for term in good if term not in chosen)
                yield from together(prover, sum_of, [sympy.Add(*doubtful, *chosen), *others])
        for chosen in _groups(terms, smallest=1):
            rest = [term for term in terms if term not in chosen]
            if rest:
                yield from together(prover, sum_of, [sympy.Add(*chosen), sympy.Add(*rest)])


def whole_power(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    if formula.is_Pow and formula.exp.is_Integer and formula.exp > 1:
        for sign in (1, -1) if formula.exp.is_even else (1,):
            yield from together(prover, product_of, [sign * formula.base] * int(formula.exp))


def groups_of_factors(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    weight, rest = constant_and_rest(formula)
    if not formula.is_Mul or not (sign := prover.trial.sign(weight)):
        return
    if weight != sign:
        yield from together(prover, product_of, [sign * weight, sign * rest])
        return
    for factors in dict.fromkeys(
        [_factors(sympy.Mul.make_args(rest)), _factors(_with_exponents_split(rest))]
    ):
        for chosen in _groups(factors, smallest=1):
            others = [factor for factor in factors if factor not in chosen]
            for flip in (1, -1) if others else ():
                yield from together(
                    prover, product_of, [flip * sympy.Mul(*chosen), flip * sign * sympy.Mul(*others)]
                )


def respelled(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Multiplied out, or cancelled and factored."""
    spellings = [lambda x: sympy.expand_mul(x, deep=False)]
    if not has_branches(formula):
        spellings += [
            _with_secants,
            _with_sines,
            _in_partial_fractions,
            lambda x: _with_factored_roots(prover, x),
            factored,
        ]
    for respell in spellings:
        if (other := respell(formula)) != formula and (found := prover.covariance(other)):
            yield found


def together(prover: Prover, join: Callable[..., Json], parts: Sequence[sympy.Expr]) -> Iterator[Json]:
    """The sum or product of the parts, if each is a covariance."""
    if all(map(prover.trial.may_be_covariance, parts)) and all(map(prover.covariance, parts)):
        yield join(*map(prover.covariance, parts))


def _groups(items: Sequence[sympy.Expr], smallest: int) -> Iterator[tuple[sympy.Expr, ...]]:
    groups = (itertools.combinations(items, count) for count in range(smallest, _LARGEST_GROUP + 1))
    return itertools.islice(itertools.chain.from_iterable(groups), _MOST_GROUPS)


def _with_exponents_split(product: sympy.Expr) -> list[sympy.Expr]:
    factors: list[sympy.Expr] = []
    for factor in sympy.Mul.make_args(product):
        is_exponential = isinstance(factor, sympy.exp)
        factors += map(sympy.exp, terms_of(factor.args[0])) if is_exponential else [factor]
    return factors


def _factors(factors: Sequence[sympy.Expr]) -> tuple[sympy.Expr, ...]:
    """A part f(s) f(t), each factor that holds both times, and what is left of the others."""
    single = sympy.Mul(*(factor for factor in factors if not is_joint(factor)))
    exponents = single.as_powers_dict()
    mirrored, left_over = [], []
    for factor in sympy.Mul.make_args(single):
        base, exponent = factor.as_base_exp()
        other = exponents.get(at(base, t, s))
        if at(factor, t, s) in sympy.Mul.make_args(single):
            mirrored.append(factor)
        elif other is not None and exponent.is_Rational and other.is_Rational and exponent * other > 0:
            shared = min(exponent, other, key=abs)
            mirrored.append(base**shared)
            left_over.append(base ** (exponent - shared))
        else:
            left_over.append(factor)
    parts = (sympy.Mul(*mirrored), *filter(is_joint, factors), sympy.Mul(*left_over))
    return tuple(part for part in parts if part != 1)


def _with_secants(formula: sympy.Expr) -> sympy.Expr:
    squares = {x**2: 1 - sympy.cosh(x.args[0]) ** -2 for x in formula.atoms(sympy.tanh)}
    return formula.xreplace(squares)


def _with_sines(formula: sympy.Expr) -> sympy.Expr:
    """A quotient of sines may cancel to a sum of cosines."""
    return (
        factored(formula.replace(sympy.sinc, lambda x: sympy.sin(x) / x))
        if formula.has(sympy.sinc)
        else formula
    )


def _in_partial_fractions(formula: sympy.Expr) -> sympy.Expr:
    """If the formula is a rational function of one of its parts."""
    variable = sympy.Dummy()
    for part in reversed(joint_parts(formula)):
        quotient = formula.xreplace({part: variable})
        is_quotient = all(
            side.has(variable) and side.is_polynomial(variable) for side in sympy.fraction(quotient)
        )
        if is_quotient and not quotient.has(s, t):
            return sympy.apart(quotient, variable).xreplace({variable: part})
    return formula


def _with_factored_roots(prover: Prover, formula: sympy.Expr) -> sympy.Expr:
    roots = {
        x: factored(x.base) ** x.exp for x in formula.atoms(sympy.Pow) if x.base.is_Add and is_joint(x.base)
    }
    return prover.split_roots(formula.xreplace(roots))
