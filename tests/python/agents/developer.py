"""Someone with a home folder of their own, a repository, and memactor."""

import json
import subprocess
from pathlib import Path

OPENING, CLOSING = "<memactor-memory>", "</memactor-memory>"


class Developer:
    def __init__(self, program, folder):
        self.program = program
        self.home = Path(folder)
        self.home.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        self.store = self.home / ".local/share/memactor/store.db"
        self.repository = self.new_repository("work/shop")

    def git(self, folder, *arguments):
        author = ["-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]
        command = ["git", "-C", folder, *author, *arguments]
        subprocess.run(command, env=self.env, check=True, capture_output=True)

    def new_repository(self, path, remote=None):
        folder = self.home / path
        (folder / "src").mkdir(parents=True)
        self.git(folder, "init")
        self.git(folder, "commit", "--allow-empty", "-m", f"Start {folder}")
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def attempt(self, *arguments, stdin=b"", cwd=None):
        """Runs memactor, whatever comes of it."""
        done = subprocess.run(
            [self.program, *arguments],
            input=stdin,
            cwd=cwd or self.repository,
            env=self.env,
            capture_output=True,
            timeout=60,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
        return done

    def run(self, *arguments, **options):
        """What memactor prints, when it must succeed."""
        done = self.attempt(*arguments, **options)
        assert done.returncode == 0, (arguments, done.stdout, done.stderr)
        return done.stdout

    def bank(self, *flags, folder=None):
        return self.run("project", *flags, cwd=folder).strip()

    def doctor(self, *flags):
        report = self.attempt("doctor", *flags)
        return report.stdout + report.stderr

    def items(self, *flags):
        """What the repository's bank holds, oldest first."""
        listed = self.run("list", "--bank", self.bank(*flags), "--limit", "1000", "--json", *flags)
        return json.loads(listed)["items"]

    def item_with(self, text, *flags):
        items = self.items(*flags)
        found = [item for item in items if text in json.dumps(item["content"], ensure_ascii=False)]
        assert len(found) == 1, (text, items)
        return found[0]

    def stored_bytes(self):
        """Of every file that memactor keeps, logs included."""
        files = (self.home / ".local").rglob("*")
        return b"".join(each.read_bytes() for each in files if each.is_file())

    def hook(self, event, *flags, client="claude-code"):
        """The context that the hook gives, held to what both Claude Code and Codex accept."""
        event = {"cwd": str(self.repository), **event}
        printed = self.run(*flags, "hook", client, stdin=json.dumps(event).encode(), cwd=self.home)
        if not printed:
            return ""
        name, reply = event["hook_event_name"], json.loads(printed)
        assert name in ("SessionStart", "UserPromptSubmit"), printed
        context = reply["hookSpecificOutput"]["additionalContext"]
        assert reply == {
            "hookSpecificOutput": {"hookEventName": name, "additionalContext": context}
        }
        assert context.startswith(OPENING) and context.rstrip().endswith(CLOSING), context
        assert context.count(OPENING) == context.count(CLOSING) == 1, context
        assert len(context) < 10_000
        return context
