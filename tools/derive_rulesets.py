"""Refresh the bundled tables of combat facts from a Freeciv data folder."""

import argparse
from pathlib import Path

from combat.freeciv.rules.facts import to_json
from combat.freeciv.rules.reader import read_folder
from combat.freeciv.rules.ruleset import BUNDLED, TABLES
from combat.freeciv.rules.secfile import RulesetError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {', '.join(BUNDLED)} and default")
    data = parser.parse_args().data
    try:  # read them all first, so that a bad folder changes nothing
        tables = {name: to_json(read_folder(data.absolute() / name)) for name in BUNDLED}
    except RulesetError as error:
        parser.error(str(error))
    for name, text in tables.items():
        (TABLES / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")
        print(f"{name}.json: {len(text):,} bytes")


if __name__ == "__main__":
    main()
