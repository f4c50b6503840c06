import json

KEPT = ("kind", "content", "trust", "time", "session", "tags", "metadata", "message", "vector")


def exported(cli, *flags):
    done = cli.run("export", "--bank", "b", "--format", "json", *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def essence(items):
    return [[each.get(field) for field in KEPT] + [len(each["derived_from"])] for each in items]


def test_a_bank_is_one_indented_array_that_imports_again(cli, tmp_path):
    note = {"content": {"a": [{"b": 'Zoë "\n'}, []], "c": {}}, "tags": ["x"], "vector": [1, 0.5]}
    (first,) = cli("append", "--bank", "b", "--items", json.dumps([note]))["ids"]
    cli("append", "--bank", "b", "So it follows", "--derived-from", first, "--session", "s")
    cli("set-fact", "--bank", "b", "acme", "plan", "pro")
    turns = json.dumps([{"role": "user", "content": "Hello"}])
    cli("add-messages", "--bank", "b", "--session", "s", "--messages", turns)

    text = exported(cli)
    assert '\n    "content": "So it follows",\n' in text and "Zoë" in text
    assert essence(json.loads(text)) == essence(cli.items("b"))
    exported(cli, "-o", tmp_path / "again.json")
    cli("import", tmp_path / "again.json")
    assert essence(cli.items("again")) == essence(cli.items("b"))

    cli("import", "-", "--bank", "one", stdin=exported(cli, "--session", "s").encode())
    assert [each["content"] for each in cli.items("one")] == ["So it follows", "Hello"]
    assert json.loads(exported(cli, "--session", "none")) == []
