"""Another completion, made by adding a block of finite rank to a covariance.

Theorem. Let a_1, ..., a_m, c_1, ..., c_n be orthonormal in H(K), and let the matrix Ψ be a contraction. Then
K(s, t) + Σ Ψ_ij (a_i(s) c_j(t) + c_j(s) a_i(t)) is a covariance. For it is the kernel of the operator on H(K) that is
the identity plus [[0, Ψ], [Ψᵀ, 0]], whose eigenvalues are 1, and 1 ± the singular values of Ψ.

Theorem. For any a and c in H(K), the same holds of K(s, t) + a(s) c(t) + c(s) a(t) if ‖a‖ ‖c‖ ≤ 1/2. For the operator
a ⊗ c + c ⊗ a has norm at most 2 ‖a‖ ‖c‖.

Both rules also verify that nothing has changed on the squares of a cover.
"""

import itertools
from typing import Any

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.pieces import S, T, parts, require_equal, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import POSITIVE, Segment, signs
from workbench.checker.algebra.terms import HALF, Term, add, number, require, substitute
from workbench.checker.rules.covariance.finite import eliminate_exactly
from workbench.checker.rules.norms.norm import BITS, as_ball, finite_norm, representer_of

MAX_RANK = 8


def require_contraction(kernel: Term, times: list[Segment], proof: dict[str, Any], source: Scope) -> None:
    """The kernel is that of the first theorem, for orthogonal functions that are each divided by their norm."""
    left, right = proof["left"], proof["right"]
    require(max(len(left), len(right)) <= MAX_RANK, "the contraction is too large")
    functions = [source.formula(member["function"], "t") for member in (*left, *right)]
    variables = [
        representer_of(f, times, member, source) for f, member in zip(functions, (*left, *right), strict=True)
    ]
    for i, j in itertools.combinations(range(len(functions)), 2):
        require(
            vanishes(variables[i].applied_to(functions[j]), source.region), "two functions are not orthogonal"
        )
    variances = [source.constant(member["variance"]) for member in (*left, *right)]
    require(
        all(signs(x, source.region) == POSITIVE for x in variances),
        "a function is not proved to differ from 0",
    )
    for function, variable, variance in zip(functions, variables, variances, strict=True):
        require_equal(
            variable.applied_to(function), variance, [source.region], "a norm is not the one stated"
        )
    matrix = [[source.constant(text) for text in row] for row in proof["contraction"]]
    require([len(row) for row in matrix] == [len(right)] * len(left), "the contraction has the wrong shape")
    require_is_contraction(matrix, source)
    block = (
        _both_ways(functions[i], functions[j]) * entry / (variances[i] * variances[j]) ** HALF
        for i, row in enumerate(matrix)
        for j, entry in enumerate(row, start=len(left))
    )
    _require_completion(kernel, add(*block), times, proof, source)


def require_is_contraction(matrix: list[list[Term]], scope: Scope) -> None:
    """I - Ψ Ψᵀ is positive semidefinite."""
    slack = [
        [
            number(int(i == k)) - add(*(x * y for x, y in zip(row, other, strict=True)))
            for k, other in enumerate(matrix)
        ]
        for i, row in enumerate(matrix)
    ]
    eliminate_exactly(slack, scope)


def require_perturbation(kernel: Term, times: list[Segment], proof: dict[str, Any], source: Scope) -> None:
    """The kernel is that of the second theorem, with a multiple of the left function for a."""
    members, multiple = (proof["left"], proof["right"]), source.constant(proof["multiple"])
    left, right = functions = [source.formula(member["function"], "t") for member in members]
    norms = [finite_norm(f, times, member, source) for f, member in zip(functions, members, strict=True)]
    with working_precision(BITS):
        require(
            as_ball(multiple**2 * 4) * as_ball(norms[0]) * as_ball(norms[1]) <= 1, "the block is too large"
        )
    _require_completion(kernel, _both_ways(left, right) * multiple, times, proof, source)


def _both_ways(first: Term, second: Term) -> Term:
    return substitute(first, (T, S)) * second + substitute(second, (T, S)) * first


def _require_completion(
    kernel: Term, block: Term, times: list[Segment], proof: dict[str, Any], source: Scope
) -> None:
    """The kernel is the source plus the block on the times, and is the source on each square."""
    squares = source.intervals(proof["cover"])
    grid = source.grid(proof, *times, *squares)
    for where, expected in [(times, source.kernel + block), *(([x], source.kernel) for x in squares)]:
        if kernel is not expected:
            for region in parts(S, where, grid.cuts, source.region):
                pairs = parts(T, where, grid.around(S), region)
                require_equal(kernel, expected, pairs, "the kernel is not the completion described")
