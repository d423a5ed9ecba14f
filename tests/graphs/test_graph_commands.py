import json
from pathlib import Path

import pytest


def test_a_limiting_graph_as_json_with_its_picture_and_certificate(run):
    result = run(
        "limiting-graph", "tent(w=3/5)", "--json", "--plot", "tent.png", "--certificate", "proof.json"
    )
    graph = json.loads(result.stdout)["graph"]
    assert graph["lines"] == [{"low": "0", "high": "2/5", "lag": "3/5"}] and ["2/5", "3/5"] in graph["points"]
    assert Path("tent.png").read_bytes().startswith(b"\x89PNG")
    assert "the line t - s = 3/5" in run("recheck", "proof.json").stdout


def test_an_undecided_graph_is_not_drawn(run):
    result = run("limiting-graph", "min(|s-1/2|, |t-1/2|)", "--plot", "graph.png")
    assert result.returncode == 0 and "UNDECIDED" in result.stdout and "not drawn" in result.stderr
    assert not Path("graph.png").exists()


def test_the_parameters_are_printed_and_certified(run):
    family = ("has-graph", "min(s,t) + c*s^2*t^2", "--assume", "c >= 0", "--cover", "0:3/5,2/5:1")
    assert r"$c \in  \left\{0\right\}$" in run(*family, "--latex", "--certificate", "proof.json").stdout
    checked = run("recheck", "proof.json")
    assert checked.returncode == 0 and "c in (0, ∞)" in checked.stdout and "c in [0, 0]" in checked.stdout


@pytest.mark.parametrize(
    "options",
    [(), ("--band", "1/4", "--cover", "0:1"), ("--cover", "0:1", "--on", "0:1"), ("--rectangle", "0:1")],
)
def test_a_domain_must_be_given_in_one_way(run, options):
    assert run("has-graph", "brownian", *options).returncode == 2
