"""The commands about the graph of a kernel."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
