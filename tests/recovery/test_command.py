import json
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.recovery import processes as p

CURVES = p.draw(p.windowed(40), 100)


@pytest.fixture
def graph(run):
    pd.DataFrame(CURVES, columns=p.grid(40)).to_csv("curves.csv", index=False)
    np.savetxt("matrix.csv", p.tent(20), delimiter=",")
    return lambda *arguments: run("graph", *arguments)


def test_the_command_agrees_with_the_library_and_exports(graph):
    found = wb.recover_graph(CURVES, 8, times=p.grid(40))
    printed = json.loads(graph("curves.csv", "--cells", 8, "--json", "-o", "out", "--plot", "g.png").stdout)
    assert printed["adjacency"] == found.adjacency.tolist() and printed["follow_up"] == found.follow_up
    saved = networkx.read_graphml("out/graph.graphml", node_type=int)
    assert set(saved.edges) == set(found.graph.edges) and saved.nodes[0]["start"] == 0.025
    assert np.allclose(pd.read_csv("out/edges.csv"), pd.DataFrame(found.edges))
    assert Path("g.png").read_bytes().startswith(b"\x89PNG")


def test_a_matrix_at_several_resolutions(graph):
    printed = json.loads(graph("matrix.csv", "--covariance", "--cells", "5,10", "--json", "-o", "out").stdout)
    assert [one["adjacency"] for one in printed] == [p.pattern(p.tent(20), n).tolist() for n in (5, 10)]
    assert Path("out/edges-5.csv").exists() and Path("out/graph-10.graphml").exists()


def test_single_files_and_a_graph_without_edges(graph):
    for name in ("edges.csv", "graph.graphml"):
        assert graph("curves.csv", "--cells", 3, "--threshold", 1e30, "-o", name).returncode == 0
    assert pd.read_csv("edges.csv").empty and len(networkx.read_graphml("graph.graphml")) == 3


def test_dependence_on_the_ridge_is_said_and_shown(graph):
    result = graph("--kernel", "gaussian", "--cells", 5, "--threshold", 1, "--plot", "g.svg")
    assert "depends on the ridge" in result.stderr and "at 1e-15" in result.stdout


def test_a_kernel_with_parameters(graph):
    printed = json.loads(
        graph("--kernel", "exp(-θ*abs(s-t))", "--assume", "θ > 0", "--cells", 4, "--json").stdout
    )
    assert printed["adjacency"] == p.band(4).tolist() and np.all(printed["settled"])


def test_fragments_in_a_long_file(graph):
    frame = p.long_table(p.with_gaps(p.draw(p.brownian(12), 400), "fragments"), p.grid(12))
    frame.to_csv("usual.csv", index=False)
    with pd.ExcelWriter("book.xlsx") as book:
        frame[:3].to_excel(book, sheet_name="pilot", index=False)
        frame.set_axis(["ID", "AGE", "Y"], axis=1).to_excel(book, sheet_name="study", index=False)
    named = ["--sheet", "study", "--id", "ID", "--time", "AGE", "--value", "Y"]
    printed = json.loads(graph("book.xlsx", *named, "--json", "-o", "out", "--plot", "g.png").stdout)
    assert printed["adjacency"] == p.band(12).tolist() and not printed["supported"][0][-1]
    assert printed["rebuilt_distance"] is None and Path("out/supported.csv").exists()
    result = graph("usual.csv")
    assert "? too few curves" in result.stdout and "at least" in result.stdout and "gaps" in result.stderr


def test_no_output_destroys_the_input_or_mixes_two_runs(graph):
    before = Path("curves.csv").read_bytes()
    assert (
        graph("curves.csv", "-o", "curves.csv").returncode == 2 and Path("curves.csv").read_bytes() == before
    )
    graph("curves.csv", "--cells", "2,4", "-o", "out")
    Path("out/mine.txt").write_text("kept")
    graph("curves.csv", "--cells", 4, "-o", "out")
    assert sorted(file.name for file in Path("out").glob("[em]*")) == ["edges.csv", "mine.txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "either a file"),
        (("curves.csv", "--cells", 41), "more cells"),
        (("curves.csv", "--cells", "many"), "--cells"),
        (("curves.csv", "--covariance"), ""),
        (("curves.csv", "--plot", "g.txt"), ".png"),
        (("matrix.csv", "--no-header"), "--covariance"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(graph, arguments, message):
    result = graph(*arguments, "-o", "out")
    assert result.returncode == 2 and message in result.stderr and not Path("out").exists()


def test_real_curves(run, shared):
    def adjacency(name):
        result = run("graph", shared / "data" / f"{name}_wide.csv", "--cells", 16, "--json")
        return np.array(json.loads(result.stdout)["adjacency"])

    demand, yields = adjacency("adelaide_demand"), adjacency("ecb_yield")
    assert demand[p.band(16)].all() and demand[0, -1] and demand[~p.band(16, 2)].mean() < 0.15
    assert yields[p.band(16)].all() and not yields[~p.band(16, 4)].any()
