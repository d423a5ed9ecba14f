"""Curves with gaps, long tables, and DataFrames."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.recovery import processes as p

SEASONAL = p.autoregressive(60, {1: 0.6, 15: 0.3})
CURVES = p.draw(p.brownian(8), 60)


@pytest.mark.parametrize("kind", [0.01, 0.15, "dropout", "fragments"])
@pytest.mark.parametrize("covariance", [p.brownian(60), p.windowed(60, 1), SEASONAL, np.eye(60)])
def test_gaps_leave_the_graph_of_the_supported_pairs(covariance, kind):
    found = wb.recover_graph(p.with_gaps(p.draw(covariance, 1500), kind), 6)
    assert np.array_equal(found.adjacency, p.pattern(covariance, 6) & found.supported)
    assert found.supported[p.band(6)].all() and found.supported[0, -1] == (kind != "fragments")


def test_the_covariance_of_fragments_is_pairwise():
    curves = p.with_gaps(p.draw(p.brownian(12), 200), "fragments")
    found = wb.recover_graph(curves)
    assert np.allclose(found.covariance, pd.DataFrame(curves).cov(min_periods=10), equal_nan=True)
    assert found.has_gaps and found.norms is None and "say nothing" in found.notes[-1]
    with pytest.raises(wb.InputError, match="estimate"):
        found.rebuild()


def test_a_random_level_lengthens_the_follow_up_despite_gaps():
    curves = p.with_gaps(p.draw(1 + p.exponential(60, 10), 1000), 0.2)
    assert wb.recover_graph(curves, 10, times=p.grid(60)).follow_up > 0.6


def test_a_long_table_gives_what_the_wide_one_does():
    curves = p.with_gaps(p.draw(SEASONAL, 200), 0.05)
    frame = (
        p.long_table(curves, p.grid(60)).sample(frac=1, random_state=0).set_axis(["who", "age", "y"], axis=1)
    )
    found = wb.recover_graph(frame, 6, id="who", time="age", value="y")
    assert np.array_equal(found.scores, wb.recover_graph(curves, 6, times=p.grid(60)).scores)


def test_visits_at_any_times_with_a_steep_mean():
    generator = np.random.default_rng(0)
    times = np.sort(generator.uniform(-0.3, 1, (4000, 1)) + generator.uniform(0, 0.4, (4000, 7)))
    values = (np.sqrt(np.diff(times, prepend=-0.5)) * generator.standard_normal(times.shape)).cumsum(axis=1)
    frame = pd.DataFrame({"id": np.arange(4000).repeat(7), "time": times.ravel(), "value": values.ravel()})
    frame = frame[frame["time"].between(0, 1)].assign(value=lambda rows: rows["value"] + 50 * rows["time"])
    found = wb.recover_graph(frame, 10)
    assert np.array_equal(found.adjacency, p.band(10)) and "moved to the nearest" in found.notes[0]
    assert np.allclose(found.boundaries, np.linspace(0, 1, 11), atol=1e-3)
    assert not found.supported[~p.band(10, 4)].any()


@pytest.mark.parametrize(
    ("headings", "days"),
    [
        (pd.date_range("2024-01-01", periods=8, freq="7D", unit="s"), 49),
        (pd.date_range("2024-01-01", periods=8, freq="7D", unit="ns"), 49),
        (pd.period_range("2024-01", periods=8, freq="M"), 213),
        (pd.to_timedelta(range(0, 96, 12), "h"), 3.5),
        ([f"2024-01-{day}" for day in range(11, 27, 2)], 14),
        ([f"day {day}" for day in range(0, 24, 3)], 21),
        ([str(day / 2) for day in range(8)], 3.5),
    ],
)
def test_the_headings_of_a_frame_are_its_times(headings, days):
    frame = pd.DataFrame(CURVES, columns=headings)
    assert wb.recover_graph(frame).boundaries[[0, -1]].tolist() == [0, days]


def test_dates_may_be_given_as_times_and_other_columns_are_skipped():
    assert wb.recover_graph(CURVES, times=pd.date_range("2024", periods=8).to_numpy()).times[-1] == 7
    frame = pd.DataFrame(CURVES, columns=range(10, 18)).assign(patient=range(60))
    found = wb.recover_graph(frame)
    assert found.times.tolist() == list(range(10, 18)) and "'patient'" in found.notes[0]


def test_summary_rows_and_names_are_not_curves_and_a_countdown_runs_forwards():
    frame = pd.DataFrame(CURVES[:, :3], columns=["pre", "mid", "post"])
    frame.loc["Mean"] = frame.mean()
    found = wb.recover_graph(frame.assign(id=range(61)))
    assert np.allclose(found.covariance, np.cov(CURVES[:, :3].T)) and "Mean" in found.notes[0]
    assert wb.recover_graph(frame.set_axis(["T-30", "T-10", "T-5"], axis=1)).times.tolist() == [-30, -10, -5]


def test_what_is_left_out_is_noted():
    found = wb.recover_graph(np.vstack([CURVES, np.full(8, np.nan)]))
    assert found.curves == 60 and not found.has_gaps and "1 of the 61 curves" in found.notes[0]
    frame = p.long_table(CURVES, pd.period_range("2024-01", periods=8, freq="M"))
    frame = pd.concat([frame, frame[5:7]], ignore_index=True)
    frame.loc[3, "time"] = pd.NaT
    found = wb.recover_graph(frame)
    assert found.times[[0, -1]].tolist() == [0, 213]
    assert "1 of 482 rows" in found.notes[1] and "averaged 2" in found.notes[2]


LONG = p.long_table(CURVES, p.grid(8))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"curves": LONG, "time": "age"}, "no column 'age'"),
        ({"curves": LONG, "time": "value"}, "different columns"),
        ({"curves": LONG, "times": range(8)}, "not times"),
        ({"curves": CURVES, "time": "age"}, "DataFrame"),
        ({"curves": LONG.assign(value="high")}, "real numbers"),
        ({"curves": LONG.assign(value=np.inf)}, "infinite"),
        ({"curves": LONG.assign(value=np.nan)}, "no measurements"),
        ({"curves": LONG.assign(id=range(480))}, "nobody has two visits"),
        ({"curves": pd.DataFrame(CURVES, columns=[0, 1, 2, "x", 4, 5, 6, 7])}, "among times"),
        ({"curves": pd.DataFrame(CURVES, columns=[0, 1, 2, 3, 4, 5, 6, np.nan])}, "empty heading"),
        (
            {"curves": CURVES, "times": pd.PeriodIndex([None, *map(str, range(2001, 2008))], freq="Y")},
            "finite",
        ),
        ({"curves": CURVES[:, :2], "times": ["2024-01-01T00:00Z", "2024-01-02"]}, "time zone"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(wb.InputError, match=message):
        wb.recover_graph(**arguments)
