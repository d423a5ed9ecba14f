"""The list of the rules. A kernel that equals a construction is a covariance, and stays one with a nugget.

A nugget is a function d(s) ≥ 0 added on the diagonal alone: the covariance of independent errors.
"""

from workbench.checker.algebra.pieces import S, T, at, describe
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import NOT_NEGATIVE, Segment, signs
from workbench.checker.algebra.terms import Rejected, require
from workbench.checker.rules.covariance import (
    averages,
    bochner,
    brownian,
    characteristic,
    coercive,
    differences,
    images,
    laplace,
    markov,
    paciorek,
    polya,
    products,
    schoenberg,
    series,
    variograms,
)
from workbench.checker.rules.covariance.identities import are_same, branch_free
from workbench.checker.rules.covariance.square import Rule, Square, Step, is_diagonal

COVARIANCE_RULES: dict[str, Rule] = {
    "square": products.rank_one,
    "sum": products.sum_of,
    "product": products.product_of,
    "markov": markov.markov,
    "brownian": brownian.integrated_brownian,
    "fractional": brownian.fractional_brownian,
    "lamperti": brownian.lamperti,
    "riemann_liouville": brownian.riemann_liouville,
    "cosine": characteristic.cosine,
    "sinc": characteristic.sinc,
    "bessel": characteristic.bessel,
    "hyperbolic_secant": characteristic.hyperbolic_secant,
    "von_mises": characteristic.von_mises,
    "matern": characteristic.matern,
    "tent": characteristic.tent,
    "triangle": characteristic.triangle,
    "power_law": characteristic.power_law,
    "bernoulli": characteristic.bernoulli,
    "gamma": laplace.gamma,
    "modified_bessel": laplace.modified_bessel,
    "bochner": bochner.bochner,
    "polya": polya.polya,
    "averaged": averages.averaged,
    "anchored": variograms.anchored,
    "mixture": schoenberg.mixture,
    "cauchy": schoenberg.cauchy,
    "difference": differences.difference,
    "paciorek": paciorek.paciorek,
    "series": series.series,
    "exponential": series.exponential,
    "binomial": series.binomial,
    "combined": images.combined,
    "conditioned": images.conditioned,
    "differentiated": images.differentiated,
    "integrated": images.integrated,
    "coercive": coercive.coercive,
}
VARIOGRAM_RULES: dict[str, Rule] = {
    "sum": variograms.sum_of,
    "multiple": variograms.multiple,
    "additive": variograms.additive,
    "negative": variograms.negative,
    "squared_distance": variograms.squared_distance,
    "reflected": variograms.reflected,
    "convex_power": variograms.convex_power,
    "subordinated": schoenberg.subordinated,
}


def square_of(proof: Step, scope: Scope) -> Square:
    interval, by_lag = scope.interval(proof["on"]), proof.get("by_lag") is True
    return Square(scope, interval, scope.grid(proof), by_lag, COVARIANCE_RULES, VARIOGRAM_RULES)


def require_covariance(proof: Step, scope: Scope) -> Segment:
    """Verify that the kernel is a covariance on the proof's interval, and return the interval."""
    square = square_of(proof, scope)
    built = square.covariance(proof["construction"])
    for region in square.pairs():
        for kernel in dict.fromkeys([scope.kernel, at(scope.kernel, T, S)]):
            if are_same(kernel, built, region, square.correlations):
                continue
            if not is_diagonal(region):
                raise Rejected(f"the kernel differs from its construction on {describe(region)}")
            nugget = branch_free(kernel, region) - branch_free(built, region)
            require(
                signs(nugget, region) <= NOT_NEGATIVE,
                "the kernel lies below its construction on the diagonal",
            )
    return square.interval
