"""The commands about predictors, sample paths and equality of kernels."""

from collections.abc import Callable

COMMANDS: tuple[Callable[..., None], ...] = ()
