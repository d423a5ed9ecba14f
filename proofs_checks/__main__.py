"""`python -m proofs_checks [CLAIM ...]` runs the claims and prints the ledger."""

import io
import json
import sys
from typing import Annotated

import typer

from proofs_checks.support import ledger

FORMAT, VERSION = "covariance-workbench/ledger", 1
app = typer.Typer(add_completion=False)


@app.command()
def main(
    names: Annotated[list[str] | None, typer.Argument(help="The claims to run; by default all.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Add statements and counterexamples.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Check the claims of the theory. The exit status is 1 if any fails."""
    claims, entries = ledger.claims(), []
    chosen = [name.replace("_", "-") for name in names or claims]
    for name in chosen:
        if name not in claims:
            print(f"error: there is no claim {name!r}; there are {', '.join(claims)}", file=sys.stderr)
            raise typer.Exit(2)
    for name in chosen:
        entries.append(claims[name].run())
        if not as_json:
            print(entries[-1].text(details), end="\n\n", flush=True)
    passed = all(entry.passed for entry in entries)
    whole = {"format": FORMAT, "version": VERSION, "passed": passed, "claims": [e.to_json() for e in entries]}
    print(json.dumps(whole, indent=2) if as_json else ledger.summary(entries))
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    app(prog_name="python -m proofs_checks")
