"""Formulas that belong to a linear image of a simpler process: increments, residuals, integrals, reflections."""

import itertools
from collections.abc import Iterator

import sympy

from workbench.continuum.proofs import Json
from workbench.continuum.validity.forms import at, is_joint, joint_parts, terms_of
from workbench.continuum.validity.prover import Prover
from workbench.continuum.validity.steps import combination, product_of, rank_one, step, sum_of
from workbench.domains.covers import Span
from workbench.formulas.algebra import tidy
from workbench.formulas.branches import has_branches
from workbench.formulas.constants import size
from workbench.formulas.vocabulary import s, t

_LONGEST_TO_DIFFERENTIATE = 250  # nodes; derivatives that keep growing lead nowhere


def anchored(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """A process that is a constant at some time is given by its variogram."""
    for anchor in prover.anchors():
        level = prover.trial.simplified(_section(prover, formula, anchor))
        if not level.has(s) and (variogram := prover.variogram(-formula)):
            increments = step("anchored", at=anchor, section=-level, of=variogram)
            yield increments if level == 0 else sum_of(rank_one(level), increments)


def _section(prover: Prover, formula: sympy.Expr, anchor: sympy.Expr) -> sympy.Expr:
    """K(s, anchor)."""
    before, after = at(formula, s, anchor), at(formula, anchor, s)
    if anchor in prover.span or prover.trial.vanishes(before - after):
        return before if anchor == prover.span.high else after
    return at(formula, sympy.Min(s, anchor, evaluate=False), sympy.Max(s, anchor, evaluate=False))


def conditioned(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """A covariance less a multiple of K(s, a) K(a, t)."""
    trial, terms = prover.trial, terms_of(formula)
    for term in terms if len(terms) > 1 else ():
        if not (trial.has_rank_one(term) and trial.may_be_covariance(-term)):
            continue
        prior = sympy.Add(*(other for other in terms if other is not term))
        # A time at which a part such as s - 1/2 vanishes may be the one that is given.
        shifts = [
            -x.xreplace({s: 0}) / x.diff(s)
            for x in term.atoms(sympy.Add)
            if x.diff(s) in (1, -1) and not x.has(t)
        ]
        for anchor in dict.fromkeys([*prover.anchors(), *sorted(shifts, key=str)]):
            section = _section(prover, prior, anchor)
            if trial.is_constant(term / (section * at(section, t, t))) and (
                inner := prover.covariance(prior)
            ):
                weight = tidy(at(-term / prior**2, anchor, anchor))
                yield step("conditioned", at=anchor, section=section, weight=weight, of=inner)


def integrated(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Differentiate a process that starts from 0. A Markov process of any order does, given its start."""
    if has_branches(formula) or size(formula) > _LONGEST_TO_DIFFERENTIATE:
        return
    start = prover.span.low
    section, variance = at(formula, start, s), at(formula, start, start)
    if prover.trial.vanishes(section):
        if derivative := prover.covariance(tidy(formula.diff(s, t))):
            yield step("integrated", formula=formula, of=derivative)
    elif prover.trial.sign(variance) == 1 and formula.is_polynomial(s, t):
        residual = tidy(formula - section * at(section, t, t) / variance)
        if rest := prover.covariance(residual):
            yield sum_of(rank_one(1 / variance, section), rest)


def differentiated(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """Two derivatives lower a power by 2, and turn a logarithm into the power -2."""
    for power in joint_parts(formula):
        if not (power.is_Pow and power.base.has(s) and prover.trial.sign(power.exp) == -1):
            continue
        primitive = sympy.log(power.base) if power.exp == -2 else power.base ** (power.exp + 2)
        weight = prover.trial.simplified(-formula / primitive.diff(s, t))
        if not weight.has(s, t) and (variogram := prover.variogram(weight * primitive)):
            yield step("differentiated", variogram=weight * primitive, of=variogram)


def reflected(prover: Prover, formula: sympy.Expr) -> Iterator[Json]:
    """φ(s - t) ± φ(s + t) belongs to X(t) ± X(-t)."""
    terms, (low, high) = terms_of(formula), prover.span
    for direct, image in itertools.permutations(filter(is_joint, terms), 2):
        if not prover.trial.vanishes(direct - at(direct, s + 1, t + 1)):
            continue
        share = prover.trial.simplified(image / at(direct, -s, t))
        if share.has(s, t) or not (sign := prover.trial.sign(share)):
            continue
        reach = high if prover.trial.sign(low + high) != -1 else -low
        inner, rest = (
            prover.covariance_on(Span(-reach, reach), direct),
            formula - image - sign * share * direct,
        )
        if inner and (others := prover.covariance(prover.trial.simplified(rest))):
            both = step("combined", on=[-reach, reach], terms=combination((1, s), (sign, -s)), of=inner)
            yield sum_of(product_of(rank_one(sign * share / 2), both), others)
