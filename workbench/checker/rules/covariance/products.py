"""Sums and products of covariances are covariances (Schur), and so is c f(s) f(t) for c ≥ 0."""

from workbench.checker.algebra.signs import NOT_NEGATIVE
from workbench.checker.algebra.terms import Term, add, mul
from workbench.checker.rules.covariance.square import Square, Step


def rank_one(step: Step, square: Square) -> Term:
    return mul(square.constant(step["weight"], NOT_NEGATIVE), *square.function(step["feature"]))


def sum_of(step: Step, square: Square) -> Term:
    return add(*map(square.covariance, step["of"]))


def product_of(step: Step, square: Square) -> Term:
    return mul(*map(square.covariance, step["of"]))
