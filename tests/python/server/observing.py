"""What an operator can see of a server: its metrics, its log and its processor time."""

import json
import time
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families
from waiting import eventually


def samples_in(text):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def metrics(server, token=None):
    status, _, body = server.request("/metrics", token=token or server.token)
    assert status == 200, body
    return samples_in(body.decode())


def json_lines(path):
    """Those that are written whole so far."""
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def await_entry(log, event):
    """The first entry of this kind, once there is one."""

    def entries():
        return [entry for entry in json_lines(log) if entry["event"] == event]

    eventually(entries)
    return entries()[0]


def processor_ticks(server):
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def is_idle(server):
    before = processor_ticks(server)
    time.sleep(0.25)
    return processor_ticks(server) == before
