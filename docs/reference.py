"""Write reference.md from the docstrings of the public names: `python docs/reference.py`."""

import ast
import functools
import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import workbench

PAGE = Path(__file__).with_suffix(".md")
HEADING = """# Reference

Every public name, from its docstring. `help(name)` adds the examples. Below, `wb` is `import workbench as wb`.
"""


def packages(package: ModuleType = workbench) -> Iterator[tuple[ModuleType, dict[str, Any]]]:
    """Each package that lists public names, with those of them that are not modules."""
    stub = Path(package.__file__ or "").with_suffix(".pyi")
    names = [alias.name for node in ast.parse(stub.read_text(encoding="utf-8")).body for alias in node.names]
    public = {name: getattr(package, name) for name in sorted(names, key=str.lower)}
    yield package, {name: value for name, value in public.items() if not inspect.ismodule(value)}
    for value in filter(inspect.ismodule, public.values()):
        if Path(value.__file__ or "").with_suffix(".pyi").exists():
            yield from packages(importlib.import_module(value.__name__))
        else:
            yield value, dict(own_functions(value))


def own_functions(module: ModuleType) -> Iterator[tuple[str, Any]]:
    for name, value in inspect.getmembers(module, inspect.isfunction):
        if value.__module__ == module.__name__ and not name.startswith("_"):
            yield name, value


def prose(value: Any) -> str:
    """The docstring up to its first example."""
    return inspect.cleandoc(value.__doc__ or "").partition(">>>")[0].strip()


def signature(function: Any) -> str:
    """The parameters and their defaults, without the annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [x.replace(annotation=x.empty) for x in parameters if x.name not in ("self", "cls")]
    return str(inspect.Signature(bare))


def members(kind: type) -> Iterator[str]:
    """One line for each documented public method and property that the class itself defines."""
    for name, member in vars(kind).items():
        is_property = isinstance(member, property | functools.cached_property)
        function = (
            (getattr(member, "fget", None) or member.func) if is_property else getattr(kind, name, None)
        )
        is_ours = inspect.isroutine(function) and getattr(function, "__module__", "").startswith("workbench")
        if not name.startswith("_") and is_ours and prose(function):
            call = "" if is_property else signature(function)
            yield f"- `.{name}{call}`: {' '.join(prose(function).split())}"


def entry(title: str, value: Any) -> str:
    if inspect.isclass(value):
        return "\n\n".join(filter(None, [f"### `{title}`", prose(value), "\n".join(members(value))]))
    if inspect.isroutine(value):
        return f"### `{title}{signature(value)}`\n\n{prose(value)}"
    return f"### `{title}`\n\nA constant."


def page() -> str:
    sections, first_titles = [HEADING.strip()], {}
    for package, public in packages():
        prefix = package.__name__.replace("workbench", "wb", 1)
        if public:
            sections.append(f"## `{prefix}`\n\n{prose(package)}")
        also = []
        for name, value in public.items():
            title = f"{prefix}.{name}"
            if first_titles.setdefault(id(value), title) == title:
                sections.append(entry(title, value))
            else:
                also.append(f"`{first_titles[id(value)]}`")
        sections += [f"Also here, and described above: {', '.join(also)}."] if also else []
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
