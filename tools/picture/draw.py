"""Draws the README's picture from a real run: `pip install rich && python3 tools/picture/draw.py BINARY`."""

import pathlib
import re
import subprocess
import sys
import tempfile

from rich.console import Console
from rich.text import Text

PICTURE = pathlib.Path(__file__).parents[2] / "docs/run.svg"
CONFIG = """\
{
  gateway: { mode: "local", port: "18800", auth: { token: "made-up-gateway-token-0123456789abcdef" } },
  chanels: { telegram: { botToken: "1000001:made-up" } },
  routing: {
    // Wait for the whole thought
    queue: { mode: "collect" },
  },
}
"""


def run(binary: pathlib.Path, home: str, console: Console, flags: list[str]) -> None:
    console.print(Text(f"$ clawdoctor {' '.join(flags)}", style="bold"))
    environment = {"HOME": home, "CLICOLOR_FORCE": "1"}
    output = subprocess.run([binary, *flags], env=environment, capture_output=True, text=True).stdout
    console.print(Text.from_ansi(output))


def main(binary: pathlib.Path) -> None:
    console = Console(record=True, width=112)
    with tempfile.TemporaryDirectory() as home:
        config = pathlib.Path(home, ".openclaw/openclaw.json")
        config.parent.mkdir(mode=0o700)
        config.write_text(CONFIG)
        run(binary, home, console, ["--dry-run", "--only", "config", "--release", "latest"])
    # The picture must load nothing from the network.
    PICTURE.write_text(re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="", unique_id="run"), flags=re.S))


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]).resolve())
