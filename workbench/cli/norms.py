"""The commands about norms, and all completions."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
