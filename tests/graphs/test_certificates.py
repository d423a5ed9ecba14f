"""A certificate that is edited to say something false is rejected."""

import copy
import functools

import pytest

import workbench as wb
from workbench.domains import band, rectangles

OVERLAP = "0:3/5, 2/5:1"
CYCLE = [("0:3/5", "0:3/5"), ("2/5:1", "2/5:1"), ("0:0", "1:1")]


def last_part(verdict):
    certificate = verdict.cases.certificate
    return {**certificate, "claims": [next(x for x in certificate["claims"][::-1] if "never" in x["claim"])]}


SOURCES = {
    "diagonal": lambda: wb.limiting_graph("min(s,t)").verdict.certificate,
    "tent": lambda: wb.limiting_graph("tent").verdict.certificate,
    "corners": lambda: wb.limiting_graph("pi - |s-t|").verdict.certificate,
    "whole": lambda: wb.limiting_graph("min(s,t) + s^2*t^2").verdict.certificate,
    "rough": lambda: wb.limiting_graph("exp(-|s-t|^(3/2))").verdict.certificate,
    "series": lambda: wb.limiting_graph("matern(nu=1)").verdict.certificate,
    "around": lambda: wb.has_graph("windowed_brownian", band("3/5")).certificate,
    "sweep": lambda: wb.has_graph("windowed_brownian", band("1/2")).certificate,
    "no band": lambda: wb.has_graph("triangle", band("1/4")).refutation,
    "cycle": lambda: wb.has_graph("triangle", rectangles(CYCLE)).certificate,
    "no cycle": lambda: wb.has_graph("triangle", rectangles(CYCLE[:2])).refutation,
    "rank": lambda: last_part(wb.is_canonical("min(s,t) + c*s^2*t^2", OVERLAP, assume="c > 0")),
    "antilocal": lambda: last_part(wb.is_canonical("exp(-|s-t|^c)", OVERLAP, assume="0 < c < 1")),
    "kink": lambda: last_part(wb.is_unique("exp(-(s-t)^2) + c*min(s,t)", OVERLAP, assume="c > 0")),
    "witness": lambda: last_part(
        wb.is_independent("min(s,t) + c*s^2*t^2", "1/5", "4/5", "1/2", assume="c > 0")
    ),
    "sign": lambda: last_part(wb.is_covariance("(1 + c*|s-t|)*exp(-|s-t|)", "0:1", assume="c >= 0")),
}


@functools.cache
def genuine(name):
    certificate = SOURCES[name]()
    assert wb.recheck(certificate).valid
    return certificate


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("diagonal", {"kernel": "min(s,t) + s^2*t^2/10^30"}),
        ("diagonal", {"proof.separations": []}),
        ("diagonal", {"whole": True}),
        ("tent", {"points": []}),
        ("tent", {"lines": []}),
        ("tent", {"proof.cuts": ["0", "1"]}),
        ("tent", {"kernel": "max(0, 1 - 10*abs(s - t)/7) + s^2*t^2/10^30"}),
        ("tent", {"kernel": "max(0, 1 - 10*abs(s - t)/7) + floor(s + 3/10)*floor(t + 3/10)"}),
        ("corners", {"points": []}),
        ("corners", {"kernel": "pi - abs(s - t) + s^2*t^2"}),
        ("whole", {"kernel": "min(s,t)"}),
        ("whole", {"kernel": "min(s,t) + max(0, s - 1/10)^2*max(0, t - 1/10)^2"}),
        ("whole", {"proof.ends": ["0", "2/5", "3/5", "1"]}),
        ("rough", {"kernel": "exp(-abs(s - t))", "proof.power": "1"}),
        ("rough", {"kernel": "exp(-abs(s - t))", "proof.power": "1/2", "proof.joint": "exp(-_z^2)"}),
        ("rough", {"kernel": "exp(-abs(s - t))"}),
        ("series", {"kernel": "abs(s - t)^(3/2)*besselk(3/2, abs(s - t))"}),
        ("series", {"kernel": "exp(-abs(s - t)) + (1 + abs(s - t)^(1/2))^2 - 2*abs(s - t)^(1/2)"}),
        ("series", {"kernel": "max(0, 1 - 2*abs(s - t)^(1/2))"}),
        ("around", {"width": "0.499"}),
        ("around", {"width": "1/2"}),
        ("sweep", {"width": "0.499"}),
        ("sweep", {"width": "0"}),
        ("no band", {"width": "0.251"}),
        ("no band", {"on": ["1/2", "1"]}),
        ("cycle", {"rectangles": [[["0", "3/5"]] * 2, [["2/5", "1"]] * 2]}),
        ("cycle", {"proof.separations": []}),
        ("no cycle", {"rectangles": [[["0", "3/5"]] * 2, [["2/5", "1"]] * 2, [["0", "0"], ["1", "1"]]]}),
        ("rank", {"parameters.0.has_low": True}),
        ("rank", {"kernel": "min(s,t) + c*s*t"}),
        ("rank", {"kernel": "min(s,t) + c*s*t", "proof.minor": None}),
        ("rank", {"proof.side": ["2/5", "3/5"]}),
        ("rank", {"cover": [["0", "9/10"], ["1/10", "1"]]}),
        ("antilocal", {"parameters.0.has_high": True}),
        ("kink", {"parameters.0.has_low": True}),
        ("witness", {"parameters.0.has_low": True}),
        ("witness", {"proof.remainder": "1", "parameters.0.has_low": True}),
        ("sign", {"parameters.0.has_low": True}),
    ],
)
def test_an_edited_certificate_is_rejected(name, edits):
    certificate = copy.deepcopy(genuine(name))
    claim = certificate["claims"][0]
    claim["covariance"] = []  # So that the rule under test has to do the rejecting.
    for path, value in edits.items():
        *parents, key = path.split(".")
        part = certificate if path == "kernel" else claim
        for parent in parents:
            part = part[int(parent) if parent.isdigit() else parent]
        part[key] = value
    report = wb.recheck(certificate)
    assert not report.valid and report.failure
