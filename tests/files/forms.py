"""Ways of saving a clean comma-separated table that must not change what it means."""


def _lines(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


FORMS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": _lines(
        lambda line: ",".join(f'"{c.replace(".", ",")}"' for c in line.split(","))
    ),
    "spaces around cells": lambda text: text.replace(",", " , "),
    "declared separator": lambda text: "sep=;\n" + text.replace(",", ";"),
    "trailing separator": _lines(lambda line: line + ","),
    "blank margin": _lines(lambda line: ",," + line),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n  \n") + ",,,\n",
    "title": lambda text: "Pilot study\n" + text,
    "title with commas": lambda text: "Pilot study, second wave\n\n" + text,
    "title with other separators": lambda text: "Pilot study; wave two | draft\n\n" + text,
    "padded title": lambda text: "Pilot study,,,\n,,,\n" + text,
    "export details": lambda text: "Exported:,2024-01-31\nRows:,3\n\n" + text,
    "comment": lambda text: "# made by hand\n" + text,
    "footnotes": lambda text: text + "\nSource: a pilot study\nAll values are made up\n",
    "rule": lambda text: text.replace("\n", "\n,-,---\n# checked\n", 1),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "typographic minus": lambda text: text.replace("-", "−"),
}
