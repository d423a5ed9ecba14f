"""`workbench recheck`: verify a certificate with the independent checker."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import JsonOption, print_json
from workbench.errors import InputError

MAX_CERTIFICATE_BYTES = 50_000_000


def recheck(
    file: Annotated[Path, typer.Argument(help="A certificate written by --certificate.")],
    as_json: JsonOption = False,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time allowed to the check.")
    ] = 60.0,
) -> None:
    """Verify a certificate, and say what it proves. Exits with 1 if it fails."""
    from workbench import checker

    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_CERTIFICATE_BYTES + 1)
        if len(content) > MAX_CERTIFICATE_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_CERTIFICATE_BYTES:,} bytes")
        certificate = json.loads(content)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {file} as JSON: {getattr(error, 'strerror', None) or error}") from None
    report = checker.recheck(certificate, time_limit)
    if as_json:
        print_json(dataclasses.asdict(report))
    elif report.valid:
        print(f"VALID, for K(s,t) = {report.kernel}")
        for finding in report.findings:
            print(
                f"\n{finding.statement}", *(f"  Rests on {ground}." for ground in finding.rests_on), sep="\n"
            )
            lines = [f"Assumed: {assumption}." for assumption in finding.assumptions]
            print(
                "  "
                + " ".join(
                    lines or ["Nothing is assumed: K is proved to be a covariance where the claim needs it."]
                )
            )
    else:
        print(f"NOT VALID: {report.failure}")
    if not report.valid:
        raise typer.Exit(1)
