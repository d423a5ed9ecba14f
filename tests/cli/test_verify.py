import json
from pathlib import Path

import pytest

COVER = ("--cover", "0:3/5,2/5:1")


def test_verify_then_recheck(run):
    result = run("verify", "matern32", *COVER, "--json", "--certificate", "proof.json", "--plot", "k.png")
    answer = json.loads(result.stdout)
    assert (answer["canonical"]["status"], answer["unique"]["status"]) == ("proved", "refuted")
    assert Path("k.png").read_bytes().startswith(b"\x89PNG")
    checked = run("recheck", "proof.json")
    assert checked.returncode == 0 and "an identity" in checked.stdout
    certificate = json.loads(Path("proof.json").read_text(encoding="utf-8"))
    Path("proof.json").write_text(json.dumps({**certificate, "kernel": "min(s,t) + s^2*t^2"}))
    assert run("recheck", "proof.json").returncode == 1


def test_an_undecided_verdict_is_an_answer(run):
    result = run(
        "verify",
        "exp(-abs(s-t)) + 1e-300*abs(s+t-1)",
        *COVER,
        "--plot",
        "k.png",
        "--certificate",
        "proof.json",
    )
    assert result.returncode == 0 and "UNDECIDED" in result.stdout and "not written" in result.stderr


def test_separate_and_kernels(run):
    result = run(
        "separate",
        "gaussian",
        "--at",
        "1/5,9/10",
        "--given",
        "2/5:3/5",
        "--certificate",
        "c.json",
        "--plot",
        "c.svg",
    )
    assert "PROVED" in result.stdout and "analyticity theorem" in run("recheck", "c.json").stdout
    assert {"name": "brownian", "formula": "min(s,t)"}.items() <= json.loads(run("kernels", "--json").stdout)[
        0
    ].items()


def test_a_formula_may_start_with_a_minus(run):
    assert "PROVED" in run("verify", "-s*t + min(s,t)", *COVER).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("verify", "s + 2*t", *COVER), "not symmetric"),
        (("verify", "max(s,t)", *COVER), "not a covariance"),
        (("verify", "q*s*t", *COVER), "unknown name"),
        (("verify", "min(s,", *COVER), "syntax error"),
        (("verify", "(s*t)^(10^10)", *COVER), "exponent"),
        (("verify", "__import__('os').mkdir('made')", *COVER), "never code"),
        (("verify", "brownian", "--cover", "3/5:0"), "reversed"),
        (("verify", "brownian", *COVER, "--plot", "k.bmp"), "must end in"),
        (("verify", "brownian", *COVER, "--time-limit", "0"), "time limit"),
        (("separate", "brownian", "--at", "1/2"), "two times"),
        (("recheck", "absent.json"), "cannot read"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, arguments, cause):
    result = run(*arguments)
    assert (result.returncode, result.stdout, list(Path().iterdir())) == (2, "", [])
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
