"""Completion in the real shells, loaded by the lines that the manual gives."""

import re
import shlex
import subprocess

import pexpect
import pytest
from pages import ROOT

# The file that each shell reads at its start, and the line that the manual puts there.
SETUP = {
    shell: (file, line)
    for shell, file, line in re.findall(
        r"^\| (bash|zsh|fish) \| `~/(.+?)`.*? \| `(.+)` \|$",
        (ROOT / "docs/reference/cli.md").read_text().replace(r"\|", "|"),
        re.M,
    )
}

# What is typed, and the line after one Tab.
CASES = [
    ("set-f", "set-fact"),
    ("--vers", "--version"),
    ("--json reca", "--json recall"),
    ("--store list reca", "--store list recall"),
    ("--store=list recall --surr", "--store=list recall --surrounding"),
    ("--store http://127.0.0.1:1 recall --surr", "--store http://127.0.0.1:1 recall --surrounding"),
    ("recall list --surr", "recall list --surrounding"),
    ("list --surr", "list --surr"),
    ("list --min-trust v", "list --min-trust verified"),
    ("list --min-trust=v", "list --min-trust=verified"),
    ("list --order n", "list --order newest"),
    ("list --redact --ord", "list --redact --order"),
    ("list --store no", "list --store notes.csv"),
    ("append --sensitivity r", "append --sensitivity restricted"),
    ("set_fact --expected-v", "set_fact --expected-version"),
    ("recall --without spe", "recall --without spelling"),
    ("grant scout adm", "grant scout admin"),
    ("import no", "import notes.csv"),
    ("import --date-order d", "import --date-order dmy"),
    ("import --format gem", "import --format gemini"),
    ("trace --type rol", "trace --type rollback"),
    ("completions z", "completions zsh"),
]

# Ctrl-T prints the line that is being edited between marks, and clears it.
REPORTERS = {
    "bash": r"""bind -x '"\C-t": printf "<%s>\n" "<$READLINE_LINE>"; READLINE_LINE='""",
    "zsh": r"""report() { printf '<%s>\n' "<$BUFFER>"; BUFFER=; }; zle -N report
bindkey '^T' report""",
    "fish": r"""bind \ct 'printf "<%s>\n" "<"(commandline)">"; commandline ""'
set -g fish_autosuggestion_enabled 0""",
}
BEFORE = {"zsh": "autoload -U compinit && compinit -u"}


def same(line):
    """Zsh ends a flag that takes a value with `=`, and the others with a space."""
    return line.rstrip(" =")


@pytest.mark.parametrize("shell", REPORTERS)
def test_tab_completes_commands_flags_values_and_files(shell, newcomer):
    file, line = SETUP[shell]
    home = newcomer["cwd"].with_name("home")
    # Fish would otherwise start reading every manual page on the machine.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    (home / file).parent.mkdir(parents=True, exist_ok=True)
    (home / file).write_text("\n".join([BEFORE.get(shell, ""), line, REPORTERS[shell], ""]))
    (newcomer["cwd"] / "notes.csv").touch()

    options = {"cwd": newcomer["cwd"], "env": newcomer["env"] | {"TERM": "xterm"}, "timeout": 60}
    with pexpect.spawn(shell, ["-i"], encoding="utf-8", dimensions=(24, 200), **options) as user:
        user.expect(r"\x1b\[\?2004h")  # Each shell asks for bracketed paste when it starts editing.
        completed = []
        for typed, _ in CASES:
            user.send(f"memactor {typed}\t\x14")
            user.expect("<<memactor (.*?)>>")
            completed.append((typed, same(user.match[1])))
    assert completed == CASES


def test_every_flag_in_the_help_is_offered(newcomer):
    def run(*words):
        return subprocess.run(words, **newcomer, check=True, capture_output=True).stdout

    def offered(typed):
        script = f"memactor completions fish | source; complete -C {shlex.quote(typed)}"
        return {line.split("\t")[0] for line in run("fish", "-Nc", script).splitlines()}

    listed = re.findall(r"^  ([a-z_]+)", run("memactor", "--help"), re.M)
    assert len(listed) > 50
    assert offered("memactor ") == {name.replace("_", "-") for name in listed}
    for command in ("append", "recall", "serve", "viz", "import", "export"):
        flags = re.findall(r"^  (?:-\w,)?(--[a-z-]+)", run("memactor", command, "--help"), re.M)
        assert offered(f"memactor {command} --") == set(flags)


def test_bad_settings_do_not_stop_it_and_no_store_is_made(newcomer):
    newcomer["env"]["MEMACTOR_WORKING_MAX_ITEMS"] = "many"
    ran = subprocess.run(["memactor", "completions", "bash"], **newcomer, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert list(newcomer["cwd"].with_name("home").iterdir()) == []


def test_another_shell_is_refused_with_those_that_work(newcomer):
    ran = subprocess.run(["memactor", "completions", "tcsh"], **newcomer, capture_output=True)
    assert ran.returncode == 2 and ran.stdout == ""
    assert all(shell in ran.stderr for shell in SETUP)
