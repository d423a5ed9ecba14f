from fractions import Fraction as F

import pytest

import workbench as wb
from tests.continuum import oracle
from workbench.domains import band, rectangles, separates

SQUARES = [("0:3/5", "0:3/5"), ("2/5:1", "2/5:1")]
THIRDS = [(side, side) for side in ("0:1/3", "1/3:2/3", "2/3:1")]
HINGE = "min(s,t) + max(0, s - 7/10)*max(0, t - 7/10)"


@pytest.mark.parametrize(
    ("kernel", "domain", "status"),
    [
        ("matern32", band("1/100"), "proved"),
        ("gaussian", "abs(s - t) <= 1/4", "proved"),
        ("triangle", band(1), "proved"),
        ("triangle", band("0.999"), "refuted"),
        ("windowed_brownian(w=1/2)", band("1/2"), "proved"),
        ("windowed_brownian(w=1/2)", band("0.499"), "refuted"),
        ("windowed_brownian(w=2/5)", band("3/5"), "refuted"),
        ("windowed_brownian(w=2/5)", band("0.81"), "proved"),
        (HINGE, band("3/10"), "proved"),
        (HINGE, band("0.29"), "refuted"),
        ("min(s,t) + max(0, s-1/2)^2*max(0, t-1/2)^2", band("1/2"), "proved"),
        ("min(s,t) + max(0, s-1/2)^2*max(0, t-1/2)^2", band("2/5"), "refuted"),
        ("1/(1 + |s-t|)", band("1/2", "1:3"), "refuted"),
        ("brownian", "0:1/2, 1/2:1", "proved"),
        ("triangle", "0:3/5, 2/5:1", "refuted"),
        ("triangle", rectangles(SQUARES), "refuted"),
        ("triangle", rectangles([*SQUARES, ("0:0", "1:1")]), "proved"),
        ("triangle", rectangles([*THIRDS, ("0:1/9", "8/9:1")]), "proved"),
        ("triangle", rectangles([*THIRDS, ("1/100:1/9", "8/9:1")]), "refuted"),
        ("matern32", rectangles(THIRDS), "refuted"),
        ("brownian", rectangles(THIRDS[::2]), "refuted"),
    ],
)
def test_verdicts_recheck_and_witnesses_are_separated(kernel, domain, status):
    verdict = wb.has_graph(kernel, domain)
    assert verdict.status == status and wb.recheck(verdict.certificate or verdict.refutation).valid
    if (witness := verdict.witness) is not None:
        region = wb.domains.domain(domain)
        low, high = region.interval
        ends = [end for span in witness.given for end in span]
        times = sorted({witness.s, witness.t, *ends, *(low + (high - low) * k / 90 for k in range(91))})
        held = [k for k, time in enumerate(times) if any(a <= time <= b for a, b in witness.given)]
        assert separates(region.mask(times), held, times.index(witness.s), times.index(witness.t))


def test_a_witness_against_a_grid():
    witness = wb.has_graph("min(s,t) + s^2*t^2", band("1/2")).witness
    given = [tuple(F(str(end)) for end in span) for span in witness.given]
    times = F(str(witness.s)), F(str(witness.t))
    value, error = oracle.limit(
        lambda step: oracle.conditional(lambda s, t: min(s, t) + (s * t) ** 2, given, *times, step), F(1, 20)
    )
    assert abs(value - float(witness.remainder)) < error < abs(value) / 10


@pytest.mark.parametrize(
    ("domain", "message"),
    [
        (band(0), "width 0"),
        ("s + t <= 1", "a cover, a band"),
        (rectangles([("0:1/2", "1/2:1")]), "miss the diagonal"),
        (rectangles(THIRDS[:2], "0:1"), "holds the diagonal"),
        (rectangles(THIRDS * 17), "limit"),
    ],
)
def test_bad_domains_are_refused(domain, message):
    with pytest.raises(wb.InputError, match=message):
        wb.has_graph("brownian", domain)


def test_a_python_function_is_undecided():
    assert wb.has_graph(lambda s, t: min(s, t), band("1/4")).status == "undecided"
    assert wb.limiting_graph(lambda s, t: min(s, t)).verdict.status == "undecided"
