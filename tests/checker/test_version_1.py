"""Certificates written by the release that had format version 1."""

import json
from pathlib import Path

import pytest

import workbench as wb

SAMPLES = sorted((Path(__file__).parent / "version_1").glob("*.json"))


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: file.stem)
def test_it_still_rechecks(file):
    certificate = json.loads(file.read_text(encoding="utf-8"))
    report = wb.recheck(certificate)
    assert certificate["version"] == 1 and report.valid
    expected = ("K is a covariance on each square of the cover",) if file.stem == "assumed" else ()
    assert report.findings[0].assumptions == expected


def test_the_command_says_what_a_stored_certificate_assumes(run):
    printed = run("recheck", SAMPLES[0].with_name("assumed.json")).stdout
    assert "VALID" in printed and "Assumed: K is a covariance" in printed
