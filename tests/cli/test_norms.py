import json
from pathlib import Path

ENTRY = ("--cover", "0:3/5,2/5:1", "--at", "1/5,9/10")


def test_norm_then_recheck(run):
    result = run("norm", "min(s,t)", "sqrt(t)", "--json", "--certificate", "proof.json", "--plot", "f.png")
    assert json.loads(result.stdout)["squared_norm"]["exact"] == "oo"
    assert Path("f.png").read_bytes().startswith(b"\x89PNG")
    assert "is +∞" in run("recheck", "proof.json").stdout


def test_a_norm_that_is_not_found_is_a_plain_refusal(run):
    result = run("norm", "fractional_brownian", "t")
    assert result.returncode != 0 and "neither found" in result.stderr and "Traceback" not in result.stderr


def test_entry_range(run):
    answer = json.loads(run("entry-range", "brownian", *ENTRY, "--completions", "--json").stdout)
    assert (
        answer["least"]["exact"] == "1/5 - sqrt(3)/10"
        and "Piecewise" in answer["completions"]["least"]["formula"]
    )


def test_variational(run):
    assert json.loads(run("variational", "triangle", *ENTRY, "--json").stdout)["bound"]["exact"] == "11/30"
    assert "b = -∞" in run("variational", "brownian", *ENTRY, "--trial", "1").stdout
