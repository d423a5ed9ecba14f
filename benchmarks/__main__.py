"""Print one Markdown table for each topic: a module of this folder with a `rows()` generator."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.harness import Row


def line(row: Row) -> str:
    memory = "" if row.ours.megabytes is None else f"{row.ours.megabytes:.0f}"
    ratio = "" if row.baseline is None else f"{row.baseline.seconds / row.ours.seconds:.1f}×"
    cells = (row.work, row.size, f"{row.ours.seconds:.3g}", memory, row.baseline_name, ratio, row.target)
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    for topic in sys.argv[1:] or [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]:
        module = importlib.import_module(f"benchmarks.{topic}")
        if hasattr(module, "rows"):
            print(f"\n### {topic}\n\n| work | size | seconds | peak MB | baseline | faster by | target |")
            print("|---" * 7 + "|")
            for row in module.rows():
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
