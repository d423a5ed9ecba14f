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
