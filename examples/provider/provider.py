"""An import provider for a folder of notes. The contract is in docs/importing.md.

Copy this folder to ~/.openclaw/extensions/notebook, put a Markdown file in ~/notebook, and run
`clawdoctor migrate notebook`. The provider only describes changes; clawdoctor makes them, and can undo them.
"""

import json
import sys
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def detect(request: Message) -> Message:
    source = Path(request["from"] or Path(request["home"], "notebook"))
    return {"source": str(source)} if source.is_dir() else {}


def describe(file: Path) -> Message:
    item = {"id": f"notebook:{file.name}", "source": str(file)}
    if file.suffix == ".md":
        copy = {"do": "copy", "from": file.name, "to": f"memory/imports/notebook/{file.name}"}
        return {**item, "kind": "memory", "actions": [copy]}
    if file.name == "timezone":
        zone = file.read_text(encoding="utf-8-sig").strip()
        setting = {"do": "set", "path": ["agents", "defaults", "userTimezone"], "value": zone}
        return {**item, "kind": "config", "actions": [setting]}
    return {**item, "kind": "manual", "skip": "it is not a note"}


def plan(request: Message) -> Message:
    return {"items": [describe(file) for file in sorted(Path(request["source"]).iterdir())]}


def apply(request: Message) -> Message:
    """The last look before anything is written. An item named in `errors` is left out."""
    present = {item["id"] for item in plan(request)["items"]}
    return {"errors": {item: "it was removed after the preview" for item in request["items"] if item not in present}}


if __name__ == "__main__":
    message = json.loads(sys.stdin.buffer.read())
    json.dump({"detect": detect, "plan": plan, "apply": apply}[message["method"]](message), sys.stdout)
