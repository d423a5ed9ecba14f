from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.estimation import simulate

GRID = np.linspace(0, 1, 11)
FRAME = simulate(lambda s, t: np.exp(-abs(s - t)), 60, grid=GRID, window=0.5, noise=0.1)
WIDE = FRAME.pivot(index="id", columns="time", values="value")
SPARSE = simulate(lambda s, t: np.exp(-abs(s - t)), 60, grid=None, points=(1, 5), noise=0.1)
PAIRS = [(rows["time"].tolist(), rows["value"].tolist()) for _, rows in FRAME.groupby("id")]
METHODS = pytest.mark.parametrize("method", ["likelihood", "spectral"])


def spectral(data, **options):
    return wb.estimate(data, method="spectral", **options)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (WIDE, {}),
        (WIDE.rename(columns=str), {}),
        (WIDE.reset_index(), {}),
        (pd.concat([WIDE, WIDE.describe()]), {}),
        (WIDE.to_numpy()[:, ::-1], {"times": GRID[::-1]}),
        (np.ma.masked_invalid(WIDE.to_numpy()), {"times": GRID}),
        (WIDE.to_numpy().tolist(), {"times": GRID}),
        (PAIRS, {}),
        (dict(enumerate(PAIRS)), {}),
        ([values for _, values in PAIRS], {"times": [times for times, _ in PAIRS]}),
        (FRAME.to_dict("list"), {}),
        (FRAME.astype(str), {}),
        (FRAME.convert_dtypes(), {}),
        (FRAME.set_axis(["who", "age", "y"], axis=1), {"id": "who", "time": "age", "value": "y"}),
    ],
)
def test_every_layout_gives_the_same_fit(data, options):
    assert np.allclose(spectral(data, **options).covariance(GRID), spectral(FRAME).covariance(GRID))


@METHODS
@settings(max_examples=4)
@given(
    frame=st.sampled_from([FRAME, SPARSE]),
    stretch=st.sampled_from([1e-6, 365.25]),
    shift=st.floats(-50, 50),
    unit=st.sampled_from([1e-30, -7.0, 1e12]),
    seed=st.integers(0, 99),
)
def test_units_shifts_names_and_row_order_do_not_matter(method, frame, stretch, shift, unit, seed):
    names = np.random.default_rng(seed).permutation(100)[frame["id"]]
    moved = frame.assign(
        id=[f"s{name}" for name in names],
        time=(frame["time"] + shift) * stretch,
        value=(frame["value"] + 9) * unit,
    )
    fit, other = (
        wb.estimate(data, method=method) for data in (frame, moved.sample(frac=1, random_state=seed))
    )
    times = (GRID + shift) * stretch
    assert np.allclose(other.covariance(times) / unit**2, fit.covariance(GRID), rtol=0, atol=1e-6)
    assert np.allclose(other.mean(times) / unit - 9, fit.mean(GRID), rtol=0, atol=1e-6)
    assert other.noise_variance / unit**2 == pytest.approx(fit.noise_variance, rel=1e-5)
    assert np.array_equal(other.counts, fit.counts)


def test_empty_and_repeated_rows_are_left_out_and_reported():
    extra = pd.DataFrame({"id": [1, 2, None], "time": [0.5, None, 0.5], "value": [None, 1, 1]}, dtype=float)
    fit = spectral(pd.concat([FRAME, FRAME[:7], extra]))
    assert np.array_equal(fit.matrix, spectral(FRAME).matrix)
    for cause in ("value is empty", "time is empty", "id is empty", "left out 7 of"):
        assert any(cause in note for note in fit.notes)


def test_replicates_reveal_the_noise():
    random = np.random.default_rng(0)
    twice = pd.concat(
        [FRAME.assign(value=FRAME["value"] + random.normal(0, 0.5, len(FRAME))) for _ in range(2)]
    )
    assert wb.estimate(twice).noise_variance == pytest.approx(0.25, rel=0.15)


def test_dates_become_days():
    fit = spectral(FRAME.assign(time=pd.Timestamp("2020-03-01") + pd.to_timedelta(FRAME["time"] * 10, "D")))
    assert fit.domain == (0, 10) and "2020-03-01" in fit.notes[0]


DATES = pd.date_range("2024-01-01", periods=11, freq="7D")


@pytest.mark.parametrize(
    "headings",
    [
        DATES,
        DATES.as_unit("s"),
        DATES.date,
        DATES.to_period("D"),
        DATES - DATES[0],
        DATES.strftime("%Y-%m-%d"),
    ],
    ids=["dates", "seconds", "date objects", "periods", "durations", "text"],
)
def test_a_wide_table_may_be_headed_by_dates(headings):
    for fit in (spectral(WIDE.set_axis(headings, axis=1)), spectral(WIDE.to_numpy(), times=headings)):
        assert fit.domain == (0, 70) and "days" in fit.notes[0]
        assert np.allclose(fit.matrix, spectral(FRAME).matrix)


def test_dates_written_as_whole_numbers_become_days():
    stamps = DATES.strftime("%Y%m%d").astype(int)[(10 * FRAME["time"]).round().astype(int)]
    assert spectral(FRAME.assign(time=stamps)).domain == (0, 70)


def test_a_missing_period_is_an_empty_time():
    periods = pd.Series(DATES.to_period("D")[(10 * FRAME["time"]).round().astype(int)])
    fit = spectral(FRAME.assign(time=periods.mask(periods.index == 3)))
    assert fit.domain == (0, 70) and any("left out 1 of" in note for note in fit.notes)


def test_moments_with_mixed_offsets_are_compared_in_utc():
    moments = DATES.tz_localize("UTC")[(10 * FRAME["time"]).round().astype(int)]
    mixed = [each.tz_convert(timezone(timedelta(hours=row % 3))) for row, each in enumerate(moments)]
    assert spectral(FRAME.assign(time=pd.Series(mixed, dtype=object))).grid.tolist() == list(range(0, 77, 7))


@pytest.mark.parametrize("layout", ["frame", "array", "long"])
def test_a_curve_without_values_is_noted(layout):
    wide = WIDE.mask(WIDE.index.to_series() == 4, axis=0)
    data = {
        "frame": wide,
        "array": wide.to_numpy(),
        "long": FRAME.assign(value=FRAME["value"].mask(FRAME["id"] == 4)),
    }
    assert sum("left out 1 of 60 subjects" in note for note in spectral(data[layout]).notes) == 1


def test_a_wide_table_may_carry_groups():
    fits = spectral(WIDE.assign(sex=np.where(WIDE.index % 2, "f", "m")), by="sex")
    assert np.array_equal(fits["f"].matrix, spectral(FRAME[FRAME["id"] % 2 == 1]).matrix)


def test_groups_are_fitted_apart():
    fits = spectral(FRAME.assign(sex=np.where(FRAME["id"] % 2, "f", "m")), by="sex")
    assert list(fits) == ["f", "m"]
    assert np.array_equal(fits["f"].matrix, spectral(FRAME[FRAME["id"] % 2 == 1]).matrix)


@METHODS
@pytest.mark.parametrize("values", [3.5, np.sin(9 * FRAME["time"])], ids=["constant", "one curve"])
def test_data_without_variance(method, values):
    fit = wb.estimate(FRAME.assign(value=values), method=method)
    assert abs(fit.covariance()).max() < 1e-20 and fit.noise_variance == 0
    assert np.allclose(fit.predict([0.1], [5.0]).mean, fit.mean())


def test_a_time_without_variance_is_reproduced():
    fit = wb.estimate(FRAME.assign(value=FRAME["value"].where(FRAME["time"] != 0.5, 2.0)))
    assert fit.mean(0.5) == 2 and not fit.covariance(GRID)[5].any() and fit.covariance(0.1) > 0.3


@METHODS
def test_times_nobody_was_seen_at_are_marked(method):
    curves = WIDE.to_numpy().copy()
    curves[:, [0, 1, 5]] = np.nan
    fit = wb.estimate(curves, times=GRID, method=method)
    assert np.isfinite(fit.covariance(GRID)).all()
    assert np.flatnonzero(~fit.supported(GRID).diagonal()).tolist() == [0, 1, 5]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME, {"time": "age"}, "no column 'age' among 'id', 'time'"),
        (
            FRAME.assign(value=FRAME["value"].astype(object).mask(FRAME.index == 4, "tall")),
            {},
            "'value', row 4: 'tall'",
        ),
        (FRAME.assign(value=np.inf), {}, "row 0"),
        (FRAME.groupby("id").head(1), {}, "nobody has two visits"),
        (FRAME[FRAME["id"] == 1], {}, "only one subject"),
        (FRAME[:0], {}, "no measurements"),
        ([], {}, "no measurements"),
        ("data.csv", {}, "not a str"),
        ([([0, 1], [1])], {}, "subject 0"),
        (WIDE.to_numpy(), {"times": [1, 2]}, "11 columns"),
        (FRAME, {"ranks": 2}, "spectral"),
        (FRAME, {"method": "spectral", "noise": "time"}, "default method"),
        (FRAME, {"models": "spline"}, "no model 'spline'; choose from: stationary"),
        (FRAME, {"completion": "zero"}, "canonical"),
        (FRAME, {"transform": "log"}, "cannot take the value -"),
        (FRAME, {"noise": "level"}, "at least 0"),
        (FRAME, {"covariates": ["sex"]}, "no column 'sex'"),
        (FRAME.assign(sex="f"), {"covariates": "sex"}, "one value only"),
        (FRAME.assign(age=FRAME["time"] + 3), {"covariates": ["age"]}, "age cannot be told"),
        (FRAME.assign(name=FRAME["id"].astype(str)), {"covariates": ["name"]}, "limit is 30"),
        (FRAME, {"method": "face"}, "likelihood"),
        (FRAME, {"by": "id"}, "where id is 1: there is only one subject"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(wb.InputError, match=message):
        wb.estimate(data, **options)
