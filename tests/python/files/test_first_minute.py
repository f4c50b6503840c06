"""The command line without flags."""


def test_append_and_recall_need_no_bank(shell):
    shell.run("append", "The kayak is in the shed", "--source", "ines", "--time", "2024-03-09")
    heading, row = shell.run("recall", "kayak").stdout.decode().splitlines()
    assert {"date", "speaker", "passage"} <= set(heading.split())
    assert row.split()[1:3] == ["2024-03-09", "ines"]
    assert row.endswith("The kayak is in the shed")
    assert not shell("forget", "--all")["ok"]


def test_recall_shows_the_passage_that_matches(shell):
    shell.run("append", "Nothing to see here. " * 400 + "The kayak is in the shed.")
    row = shell.run("recall", "kayak").stdout.decode().splitlines()[1]
    assert "kayak" in row
    assert len(row) < 2000


def test_a_note_from_a_file_or_a_pipe(shell):
    shell.write("note.txt", "from a file".encode("utf-8-sig"))
    shell.run("append", "--file", "note.txt")
    shell.run("append", "--file", "-", stdin=b"from a pipe")
    for typed in ["-", "@note.txt"]:
        assert b"--file" in shell.run("append", typed).stderr
    assert shell.texts() == ["from a file", "from a pipe", "-", "@note.txt"]


def test_the_help_begins_with_the_everyday_commands(shell):
    shown = shell.run("--help").stdout.decode()
    assert shown.index("Everyday:") < shown.index("  recall") < shown.index("Coding agents:")
