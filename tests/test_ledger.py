import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy
from typer.testing import CliRunner

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, covariance, equal, proved, require
from proofs_checks.__main__ import app
from proofs_checks.support import ledger
from proofs_checks.support.requirements import Contradicted, Inconclusive

ROOT = Path(__file__).resolve().parent.parent


def toy(check=lambda: None, control=lambda: require(False, "as expected")):
    claim = Claim("toy", "A statement.")
    claim.check(NUMERICAL)(check)
    claim.control(SYMBOLIC, fails_on="as expected")(control)
    return claim


def test_the_whole_ledger_passes_without_assertions_and_is_the_one_in_the_docs():
    command = [sys.executable, "-O", "-m", "proofs_checks"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("22 of 22 claims passed.\n")
    assert done.stdout in (ROOT / "docs/claims.md").read_text(encoding="utf-8")


def test_every_claim_has_the_name_of_its_module_and_says_what_it_covers():
    for name, claim in ledger.claims().items():
        assert claim.name == name and claim.statement
        assert all(step.work.__doc__ for step in claim.steps)


@pytest.mark.parametrize(
    "broken",
    [
        {"check": lambda: require(False, "it is false")},
        {"check": lambda: require(None, "it is false")},
        {"check": lambda: 1 / 0},
        {"control": lambda: None},
        {"control": lambda: require(False, "for another reason")},
        {"control": lambda: require(None, "as expected")},
    ],
)
def test_a_broken_step_fails_the_command(broken, monkeypatch):
    monkeypatch.setattr(ledger, "claims", lambda: {"toy": toy(**broken)})
    result = CliRunner().invoke(app, ["--json"])
    assert result.exit_code == 1
    assert json.loads(result.output)["claims"][0]["result"] == "FAILED"


def test_a_control_is_needed_and_lends_no_strength():
    assert toy().run().passed and toy().run().strengths == [NUMERICAL]
    alone = Claim("alone", "A statement.")
    alone.check(EXACT)(lambda: None)
    assert alone.run().result == "FAILED, no control"


def test_an_unknown_claim_is_refused():
    assert CliRunner().invoke(app, ["fermat"]).exit_code == 2


def test_requirements_tell_false_from_open():
    forged = wb.is_canonical("min(s,t)", "0:1, 1:2").certificate | {"kernel": "min(s,t) + s^2*t^2"}
    for false in (lambda: equal(sympy.Symbol("x"), 0, ""), lambda: covariance([[0, 1], [1, 0]])):
        with pytest.raises(Contradicted):
            false()
    with pytest.raises(Inconclusive):
        equal(0.5, 0.5, "")
    with pytest.raises(Inconclusive):
        equal([], 0, "")
    with pytest.raises(Inconclusive):
        proved(wb.continuum.Verdict("", "undecided", ""))
    with pytest.raises(Inconclusive):
        proved(wb.continuum.Verdict("", "proved", "", certificate=forged))
