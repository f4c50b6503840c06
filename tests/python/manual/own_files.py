"""Fills the home folder with the notes, export and log that the manual takes its reader to have."""

import runpy
import zipfile
from pathlib import Path

samples = runpy.run_path(str(Path(__file__).parents[1] / "files/samples.py"))


def place(name):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


place("notes/boats.md").write_text("# Boats\n\nThe kayak is in the shed.\n\n# Shopping\n\nRope.\n")
with zipfile.ZipFile(place("Downloads/chatgpt-export.zip"), "w") as export:
    export.writestr("conversations.json", samples["saved"](samples["chatgpt"]))
log = samples["saved"](samples["claude_code"], [("user", "Rename kayak.py")])
place(".claude/projects/boats/s2.jsonl").write_text(log.replace('"s1"', '"s2"'))
