"""Certificates written by hand, with no help from the search."""

from workbench.checker.algebra.reading import read
from workbench.checker.certificates import FORMAT, VERSION


def term(text):
    return read(text, frozenset("stab"))


def parameter(name, low=None, high=None):
    return {"name": name, "low": low, "high": high, "has_low": False, "has_high": False}


def segment(low, high=None, has_low=True):
    return {"low": low, "high": high or low, "has_low": has_low, "has_high": True}


def atom(at, weight, order=0, side=None):
    return {"at": at, "order": order, "side": side, "weight": weight}


def representer(points, *atoms, densities=()):
    return {"for": points, "by": "representer", "atoms": list(atoms), "densities": list(densities)}


def analyticity(points, on, formula):
    return {"for": points, "by": "analyticity", "on": on, "formula": formula}


def prediction(given, *steps, cuts=(), lags=()):
    hints = {"cuts": list(cuts), "lags": list(lags)}
    return {"predicted": "first", "given": given, **hints, "steps": list(steps)}


def certificate(kernel, claim, proof, cover=None, parameters=(), **more):
    claims = [{"claim": claim, "values": None, "covariance": [], "proof": proof, **more}]
    header = {"format": FORMAT, "version": VERSION, "kernel": kernel, "parameters": list(parameters)}
    return {**header, "cover": cover, "claims": claims}


def canonical(kernel, step, **hints):
    """That the kernel is its own completion on [0, 3/5] and [2/5, 1]."""
    proof = {"overlaps": [prediction([["2/5", "3/5"]], step, **hints)]}
    return certificate(kernel, "canonical", proof, [["0", "3/5"], ["2/5", "1"]])


def independent(kernel, first, second, given, step, **more):
    sets = {"first": [[first, first]], "second": [[second, second]], "given": given}
    return certificate(kernel, "independent", prediction(given, step), **sets, **more)


def no_variance(kernel, **more):
    """That K(1, 1) = 0."""
    return independent(kernel, "1", "1", [], representer(segment("1")), **more)


BEYOND = segment("3/5", "1", has_low=False)
