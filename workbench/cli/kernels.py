"""`workbench kernels`: the catalogue."""

import dataclasses

from workbench.cli.common import JsonOption, print_json


def kernels(as_json: JsonOption = False) -> None:
    """List the kernels that can be given by name."""
    from workbench.kernels.catalogue import CATALOGUE

    if as_json:
        print_json([{"name": name, **dataclasses.asdict(entry)} for name, entry in CATALOGUE.items()])
        return
    for name, entry in CATALOGUE.items():
        defaults = ", ".join(f"{parameter}={value}" for parameter, value in entry.defaults.items())
        print(f"{name}{f'({defaults})' if defaults else ''}: {entry.description}\n    {entry.formula}")
