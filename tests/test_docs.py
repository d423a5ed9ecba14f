"""Run the examples of every page in order, in an empty folder.

A `pycon` block is a doctest. A `console` block holds `$ workbench ...` lines, each followed by its output
(`...` matches anything; no output shown means any), which `> FILE` saves instead. A block after
`<!-- file: NAME -->` is saved as NAME.
"""

import doctest
import os
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n+)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples(page, run, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for file, language, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(body, encoding="utf-8")
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            report = []
            outcome = doctest.DocTestRunner(optionflags=FLAGS).run(
                examples, out=report.append, clear_globs=False
            )
            assert not outcome.failed, "".join(report)
            names = examples.globs
        elif language == "console":
            for example in re.split(r"^\$ ", body.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                program, *arguments = shlex.split(command)
                assert program == "workbench"
                redirected = arguments[-2:-1] == [">"]
                result = run(*arguments[:-2] if redirected else arguments)
                if redirected:
                    Path(arguments[-1]).write_text(result.stdout, encoding="utf-8")
                if shown.strip():
                    printed = result.stderr if shown.startswith("error:") else result.stdout
                    assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (
                        printed + result.stderr
                    )
                else:
                    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", prose))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_that_of_the_docstrings():
    script = runpy.run_path(str(ROOT / "docs" / "reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run python docs/reference.py"
