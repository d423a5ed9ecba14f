"""False statements about graphs and bands that were once given as proved, each beside a true neighbour."""

import pytest

import workbench as wb

ON_THE_DIAGONAL, AT_LAG_ONE_HALF = "(1 - sign(s - t)^2)", "(1 - sign(abs(s - t) - 1/2)^2)"
ZERO_AT_THE_CUTS = "s*(s - 1/2)*(s - 1)*t*(t - 1/2)*(t - 1)"


def test_noise_that_is_correlated_at_a_lag_is_not_taken_for_a_spline():
    # The noise at t and at t + 1/2 has correlation ±1/2 given all other times, so that line is in the graph.
    noisy = f"min(s,t) + {ZERO_AT_THE_CUTS}*({ON_THE_DIAGONAL} + {AT_LAG_ONE_HALF}/2)"
    assert wb.limiting_graph(noisy, assume_covariance=True).verdict.status == "undecided"

    certificate = wb.limiting_graph("min(s,t)").verdict.certificate
    certificate["claims"][0].update(covariance=[], proof={"by": "spline", "cuts": ["1/2"]})
    assert wb.recheck(certificate).valid
    assert "nugget" in wb.recheck({**certificate, "kernel": noisy}).failure


@pytest.mark.filterwarnings("error")
def test_the_search_for_factors_does_not_take_a_piecewise_formula_apart():
    noise = "Piecewise((1, Eq(s, t)), (0, True)) + Piecewise((1/2, Eq(abs(s - t), 1/2)), (0, True))"
    assert wb.is_covariance(f"min(s,t) + {ZERO_AT_THE_CUTS}*({noise})", on="0:1").status != "refuted"


HALF_BAND = wb.domains.band("1/2")
# The covariance of B(t) + c B(max(t - 1/2, 0)), whose increments are correlated at the lag 1/2.
ECHO = (
    "min(s,t) + c*min(s, max(0, t - 1/2)) + c*min(t, max(0, s - 1/2))"
    " + c^2*min(max(0, s - 1/2), max(0, t - 1/2))"
)


def test_a_line_on_the_edge_of_a_band_is_not_recovered():
    echo = wb.kernel(ECHO, assume="c > 0").subs(c=1)
    assert wb.has_graph(echo, HALF_BAND).status == "proved"
    assert wb.is_canonical(echo, HALF_BAND).status != "proved"
    assert wb.is_canonical(echo, wb.domains.band("3/5")).status == "proved"
    # K(1/5, 9/10) is 2/5. Serrated domains inside the band give 0.480, 0.4952, 0.4988, 0.4994, ...
    assert float(wb.complete(echo, HALF_BAND).approximate("1/5", "9/10")) == pytest.approx(0.5, abs=1e-8)


def test_a_line_on_the_edge_of_a_band_is_not_among_the_cases_that_hold():
    holds_for = wb.is_canonical(ECHO, HALF_BAND, assume="0 <= c <= 1").holds_for
    assert holds_for is None or 1 not in holds_for


def test_the_estimated_error_covers_a_ridge_that_only_fine_grids_feel():
    # Within the band the kernel is analytic, so its one completion is 1/(1 + 25 h²).
    completion = wb.complete("1/(1 + 25*min(abs(s - t), 1/4)^2)", wb.domains.band("1/4"))
    found = completion.approximate(0, 1, points=64)
    assert abs(float(found) - 1 / 26) <= found.error
