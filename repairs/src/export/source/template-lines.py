"""Adds the workspace templates of OpenClaw packages to template-lines.txt.

    python3 template-lines.py PACKAGE_FOLDER...
"""

import pathlib
import re
import sys
import textwrap
import zlib

TEMPLATES = ["AGENTS.md", "HEARTBEAT.md", "IDENTITY.md", "TOOLS.md", "USER.md"]


def checksum(line: str) -> str:
    """Must agree with `words` and `checksum` in template.rs."""
    words = re.sub(r"(?![A-Za-z0-9])[\x00-\x7f]", "", re.sub(r"^\s*\d+\. ", "", line))
    return f"{zlib.crc32(words.encode()):08x}"


def main(packages: list[str]) -> None:
    table = pathlib.Path(__file__).with_suffix(".txt")
    checksums = set(table.read_text().split())
    for package in packages:
        for name in TEMPLATES:
            for template in pathlib.Path(package).glob(f"*/*/templates/{name}"):
                body = re.sub(r"\A---\n.*?\n---\n", "", template.read_text(encoding="utf-8"), flags=re.S)
                checksums.update(map(checksum, body.splitlines()))
    table.write_text(textwrap.fill(" ".join(sorted(checksums)), 120) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
