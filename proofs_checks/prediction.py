"""K⋆(s,t) is the covariance of X_s with the prediction of X_t made by best linear prediction from one overlap
to the next."""

import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal
from proofs_checks.support.examples import SERRATED, THREE, Cliques, gram, instances, overlaps, restricted

claim = Claim("prediction", __doc__)


def relayed(K: sympy.Matrix, cliques: Cliques, stops: Cliques) -> None:
    """Predict the last variable from the last stop, that prediction from the stop before, and so on."""
    rows, weights = [K.rows - 1], sympy.ones(1, 1)
    for stop in reversed(stops):
        rows, weights = list(stop), K.extract(stop, stop).pinv() * K.extract(stop, rows) * weights
    star = wb.complete_matrix(restricted(K, cliques))
    equal(star[0, -1], (K.extract([0], rows) * weights)[0], "K⋆ is not that covariance")


@claim.check(SYMBOLIC)
def triangle() -> None:
    """1 − |s−t| on three intervals with free ends and overlaps apart, for all s left of both and t right of
    both."""
    cover, ends = THREE
    where = f"{ends}, 0 < x < a, a < u < b, c < v < d, d < y < 1"
    K = wb.kernel("1 - abs(s-t)", assume=where)

    def table(rows: list[str], columns: list[str]) -> sympy.Matrix:
        return sympy.Matrix([[K(row, column) for column in columns] for row in rows])

    targets, weights = ["y"], sympy.ones(1, 1)
    for overlap_ends, inside in ((["c", "d"], "v"), (["a", "b"], "u")):
        wanted = table([*overlap_ends, inside], targets) * weights
        targets, weights = overlap_ends, table(overlap_ends, overlap_ends).inv(method="ADJ") * wanted[:2, :]
        # The error is uncorrelated with every point of the overlap, so its two ends give the best prediction.
        equal(table([inside], targets) * weights, wanted[2:, :], "the prediction is not the best")
    star = wb.kernel(wb.complete("1 - abs(s-t)", cover, assume=ends), assume=where)
    equal(star("x", "y"), (table(["x"], targets) * weights)[0], "K⋆ is not that covariance")


@claim.check(EXACT)
def matrices() -> None:
    """The corner entry of 12 seeded partial covariances on six points, most of them singular."""
    for cliques, K in instances():
        relayed(K, cliques, overlaps(cliques))


@claim.control(EXACT, fails_on="is not that covariance")
def skipped_overlap() -> None:
    """A prediction that skips an overlap has another covariance."""
    relayed(gram(6, 7, seed=0), SERRATED[0], overlaps(SERRATED[0])[:1])
