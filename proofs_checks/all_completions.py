"""With two intervals, the completions are K⋆ plus an off-diagonal block A^½ Ψ C^½, where A and C are the two
Schur complements and Ψ is any contraction. With more, choose one contraction at each join, recomputing both
<s,t>_J and A in the completion built so far."""

import itertools

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, covariance, equal, proved, require
from proofs_checks.support.examples import determinant, instances, restricted
from proofs_checks.support.requirements import is_covariance

claim = Claim("all-completions", __doc__)
COVER, AT = "0:3/5, 2/5:1", ("1/5", "9/10")
LEFT, RIGHT = sympy.Matrix([[2, 1], [1, 1]]), sympy.Matrix([[1, -1], [-1, 3]])


def with_block(contraction: sympy.Matrix, left: sympy.Matrix, right: sympy.Matrix) -> sympy.Matrix:
    """K⋆ + A^½ Ψ C^½ on five points, for a partial covariance whose Schur complements are left² and
    right²."""
    common = sympy.Matrix([1, 2, 1, -1, 3])
    partial = restricted(common * common.T + sympy.diag(left**2, 0, right**2), [[0, 1, 2], [2, 3, 4]])
    K = sympy.Matrix(wb.complete_matrix(partial))
    K[:2, 3:] += left * contraction * right
    K[3:, :2] = K[:2, 3:].T
    return K


def joined(partial: np.ndarray, contractions: list[np.ndarray], recompute: bool = True) -> np.ndarray:
    """The statement's recipe in NumPy. Without `recompute`, <s,t>_J and A are taken from K⋆."""
    K = wb.complete_matrix(partial, exact=False)
    source = K if recompute else K.copy()
    for (earlier, J, new), contraction in zip(wb.matrices.joins(partial), contractions, strict=True):
        product = source[:, J] @ np.linalg.pinv(source[np.ix_(J, J)]) @ source[J]
        A, C = (root((source - product)[np.ix_(rows, rows)]) for rows in (earlier, new))
        K[np.ix_(earlier, new)] = product[np.ix_(earlier, new)] + A @ contraction @ C
        K[np.ix_(new, earlier)] = K[np.ix_(earlier, new)].T
    least = np.linalg.eigvalsh(K)[0]
    require(least > -1e-9, f"the result is not a covariance: it has the eigenvalue {least:.3g}")
    return K


def root(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors * np.sqrt(values.clip(0)) @ vectors.T


@claim.check(SYMBOLIC)
def strict_contractions() -> None:
    """Two intervals on five points with a fixed one-point overlap, any positive diagonal A and C, and any 2
    × 2 block Ψ: the result is positive definite exactly when ‖Ψ‖ < 1."""
    left, right = (sympy.diag(*sympy.symbols(f"{name}:2", positive=True)) for name in "ac")
    block = sympy.Matrix(2, 2, sympy.symbols("p:4", real=True))
    K, slack = with_block(block, left, right), sympy.eye(2) - block.T * block
    # Sylvester's criterion: past the known square, the leading minors have the signs of those of I − ΨᵀΨ.
    for k in (1, 2):
        positive = (determinant(left) * determinant(right[:k, :k])) ** 2
        equal(determinant(K[: 3 + k, : 3 + k]), positive * determinant(slack[:k, :k]), "a minor is another")


@claim.check(EXACT)
def two_intervals() -> None:
    """One partial covariance on five points and all 256 blocks Ψ with entries in {−3/5, 0, 4/5, 1}: a
    covariance results exactly when Ψ is a contraction."""
    for entries in itertools.product([sympy.Rational(k, 5) for k in (-3, 0, 4, 5)], repeat=4):
        block = sympy.Matrix(2, 2, entries)
        contracts = is_covariance(sympy.eye(2) - block.T * block)
        require(is_covariance(with_block(block, LEFT, RIGHT)) == contracts, f"it fails for Ψ = {block}")


@claim.check(NUMERICAL)
def more_intervals() -> None:
    """Six seeded definite partial covariances on three or four intervals: random contractions give
    covariances, and the covariance that each was cut from comes from contractions."""
    random = np.random.default_rng(0)
    for cliques, K in instances(ranks=(7, 9)):
        partial, whole = restricted(K, cliques), np.array(K, dtype=float)
        blocks = [random.normal(size=(len(j.earlier), len(j.new))) for j in wb.matrices.joins(partial)]
        blocks = [0.99 * block / np.linalg.norm(block, 2) for block in blocks]
        built = wb.matrices.from_contractions(partial, blocks)
        require(np.allclose(joined(partial, blocks), built), "the workbench follows another recipe")
        found = wb.matrices.to_contractions(partial, whole)
        require(all(np.linalg.norm(block, 2) <= 1 for block in found), "a block is no contraction")
        require(np.allclose(joined(partial, found), whole), "a completion is not reached")


@claim.check(EXACT)
def on_the_continuum() -> None:
    """The triangle on two intervals: a contraction of rank two gives a proved covariance that agrees on the
    squares, and those of rank one, −1 and 1, attain the ends of the range at (1/5, 9/10)."""
    other = wb.continuum.from_contraction(
        "triangle", COVER, "0, 1/5", "4/5, 1", [["3/5", "4/5"], ["-4/5", "3/5"]]
    )
    proved(wb.is_covariance(other, on="0:1"))
    for square in COVER.split(","):
        proved(wb.is_equal(other, "triangle", on=square))
    ends = wb.entry_range("triangle", *AT, cover=COVER)
    equal([completion(*AT) for completion in ends.completions()], ends, "an end is not attained")


@claim.control(EXACT, fails_on="refuted")
def past_the_end() -> None:
    """On the continuum too, 1.1 times a block that attains an end gives no covariance."""
    greatest = wb.entry_range("min(s,t)", "1/4", "1", cover="0:1/2, 1/2:1").completions()[1]
    proved(wb.is_covariance((greatest * 11 - wb.kernel("min(s,t)")) / 10, on="0:1"))


@claim.control(EXACT, fails_on="reach further")
def one_join_of_two() -> None:
    """Across two overlaps, a contraction at one join alone does not give the range of an entry."""
    cover = "0:1/2, 1/4:3/4, 3/5:1"
    reached = (
        wb.continuum.from_contraction("min(s,t)", cover, *AT, [[1]], overlap)(*AT) for overlap in (0, 1)
    )
    require(
        max(reached) >= wb.entry_range("min(s,t)", *AT, cover).inner[1], "other completions reach further"
    )


@claim.control(EXACT, fails_on="is not a covariance")
def no_contraction() -> None:
    """A block of norm 1.001 gives no covariance."""
    covariance(with_block(sympy.diag(sympy.Rational(1001, 1000), 0), LEFT, RIGHT))


@claim.control(NUMERICAL, fails_on="is not a covariance")
def not_recomputed() -> None:
    """Nor do contractions, if the second join takes <s,t>_J and A from K⋆."""
    partial = restricted(sympy.eye(4), [[0, 1], [1, 2], [2, 3]])
    joined(partial, [np.array([[0.9]]), np.array([[0.9], [0.0]])], recompute=False)
