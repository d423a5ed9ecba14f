"""False statements about graphs and bands that were once given as proved, and inputs that once broke the search."""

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
# The covariance of B(t) + B(max(t - 1/2, 0)), whose increments are correlated at the lag 1/2.
ECHO = "min(s,t) + min(s, max(0, t - 1/2)) + min(t, max(0, s - 1/2)) + min(max(0, s - 1/2), max(0, t - 1/2))"


def test_a_line_on_the_edge_of_a_band_is_not_recovered():
    assert wb.has_graph(ECHO, HALF_BAND).status == "proved"
    assert wb.is_canonical(ECHO, HALF_BAND).status != "proved"
    certificate = wb.has_graph(ECHO, HALF_BAND).certificate
    certificate["claims"][0]["claim"] = "canonical on a band"
    certificate["claims"][0]["proof"]["narrower"] = "1/2"
    assert "no narrower" in wb.recheck(certificate).failure
    assert wb.is_canonical(ECHO, wb.domains.band("3/5")).status == "proved"
    # K(1/5, 9/10) is 2/5. Serrated domains inside the band give 0.480, 0.4952, 0.4988, 0.4994, ...
    assert float(wb.complete(ECHO, HALF_BAND).approximate("1/5", "9/10")) == pytest.approx(0.5, abs=1e-8)


def test_the_estimated_error_covers_a_ridge_that_only_fine_grids_feel():
    # Within the band the kernel is analytic, so its one completion is 1/(1 + 25 h²).
    completion = wb.complete("1/(1 + 25*min(abs(s - t), 1/4)^2)", wb.domains.band("1/4"))
    found = completion.approximate(0, 1, points=64)
    assert abs(float(found) - 1 / 26) <= found.error


@pytest.mark.parametrize(
    "design", ["0:2/5, 1/2; 1/2, 3/5:4/5; 1/2, 9/10:1", "2/5:3/5, 0:1/5; 1/5:3/5; 2/5:1"]
)
def test_the_search_and_the_checker_agree_on_a_tree_whose_overlaps_repeat(design):
    assert wb.is_unique("min(s,t)", design).status == "refuted"


def test_a_power_whose_exponent_varies_is_refused_plainly():
    with pytest.raises(wb.NoClosedForm):
        wb.squared_norm("exp(-abs(s-t))", "t^t", on="0:1")
