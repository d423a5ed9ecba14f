"""The page of limits against the code. A comment after each number names the constants or defaults it states."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGE = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
CLAIM = re.compile(r"(\d[\d,e]*) <!-- (.*?) -->")
STATED = {name: number for number, names in CLAIM.findall(PAGE) for name in names.split()}


@pytest.mark.parametrize("name", STATED)
def test_a_stated_number_is_the_one_in_the_code(name):
    path, _, parameter = name.removesuffix(")").partition("(")
    value = pkgutil.resolve_name(f"workbench.{path}")
    if parameter:
        value = inspect.signature(value).parameters[parameter].default
    assert value == float(STATED[name].replace(",", ""))


def test_every_number_in_a_table_is_checked():
    rows = [line for line in CLAIM.sub("", PAGE).splitlines() if line.startswith("|")]
    assert [row for row in rows if re.search("[0-9]", row)] == []


def test_every_limit_in_the_code_is_stated():
    package = ROOT / "workbench"
    constants = {
        ".".join([*file.relative_to(package).with_suffix("").parts, name])
        for file in package.rglob("*.py")
        for name in re.findall(r"^(MAX_\w+) = ", file.read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert constants - set(STATED) == set()
