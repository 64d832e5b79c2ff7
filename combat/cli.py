"""The `combat` command: copy the notebooks out of the package, open them, or serve the explorers."""

import argparse
import importlib.util
import os
import sys
from itertools import pairwise
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package; a checkout keeps them beside it.
NOTEBOOKS = next((p for p in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks") if p.is_dir()), PACKAGE)
FIRST = "00-start-here.ipynb"


def copy_notebooks(folder: Path) -> None:
    """Copy each notebook into a folder, unless a file of that name is there."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = sorted(NOTEBOOKS.glob("*.ipynb"))
    missing = [source for source in sources if not os.path.lexists(folder / source.name)]
    for source in missing:
        (folder / source.name).write_bytes(source.read_bytes())
    print(f"Copied {len(missing)} notebooks to {folder}; kept {len(sources) - len(missing)} already there.")


def main(arguments: list[str] | None = None) -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser("combat", description="Exact battle odds in live notebooks.")
    commands = parser.add_subparsers(dest="command", required=True)
    copy = commands.add_parser("notebooks", help="copy the notebooks to DIR, skipping any that exist")
    copy.add_argument("folder", metavar="DIR", type=Path)
    lab = commands.add_parser("lab", help="do that and open JupyterLab; --option=value goes to Jupyter")
    lab.add_argument("folder", metavar="DIR", type=Path, nargs="?", default=Path("notebooks"))
    app = commands.add_parser("app", help="serve the explorers on localhost, without code cells")
    for server, port in ((lab, 8888), (app, 8866)):
        server.add_argument("--port", type=int, help=f"by default {port}, or the next that is free")
    app.add_argument("--no-browser", action="store_true")
    options, others = parser.parse_known_args(arguments)
    if others and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    words = sys.argv[1:] if arguments is None else arguments
    for option, word in pairwise(words):  # or the value in `--ip localhost` would be taken for DIR
        if option in others and option.startswith("-") and "=" not in option and not word.startswith("-"):
            parser.error(f"write {option}={word}, or put DIR before {option}")

    if getattr(options, "port", None) is not None:
        others.append(f"--port={options.port}")

    if options.command == "app":
        if importlib.util.find_spec("voila") is None:
            parser.error("the app needs Voila: use `uv run --extra app`, or `uv tool install --with voila`")
        from voila.app import Voila

        flags = ["--Voila.ip=127.0.0.1", "--token", *others]
        Voila.launch_instance([str(PACKAGE / "app.ipynb"), *flags, *["--no-browser"] * options.no_browser])
        return
    folder = options.folder.expanduser()
    try:
        copy_notebooks(folder)
    except OSError as error:
        sys.exit(f"combat: cannot copy the notebooks to {folder}: {error.strerror}")
    if options.command == "lab":
        from jupyterlab.labapp import LabApp

        os.chdir(folder)
        LabApp.launch_instance([FIRST, *others])
