"""The unit is parsed by systemd, and its commands are run without it."""

import configparser
import re
import subprocess

import pytest
from local_cluster import HOST, free_port, wait_for
from service import TOKEN, Service


@pytest.fixture
def unit(unpacked, tmp_path):
    """With this test's folders in place of the machine's."""
    text = (unpacked / "memactor.service").read_text()
    text = text.replace("/opt/memactor", str(unpacked)).replace("/var/lib/memactor", str(tmp_path))
    (tmp_path / "memactor.service").write_text(text)
    return tmp_path / "memactor.service"


def complaints(unit):
    done = subprocess.run(
        ["systemd-analyze", "verify", "--recursive-errors=no", unit], capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def test_systemd_accepts_it(unit):
    assert complaints(unit) == (0, "")
    unit.write_text(unit.read_text().replace("ProtectHome", "ProtectHouse"))
    assert "ProtectHouse" in complaints(unit)[1]


def test_its_commands_start_reload_and_stop_the_server(unit, tmp_path, cleanup):
    parsed = configparser.ConfigParser(interpolation=None)
    parsed.read(unit)
    settings = parsed["Service"]
    port = free_port()
    variables = dict(each.split("=", 1) for each in settings["Environment"].split())
    variables |= {"MEMACTOR_TOKEN": TOKEN, "SERVE_FLAGS": f"--listen {HOST}:{port}"}
    command = settings["ExecStart"].replace("$SERVE_FLAGS", variables["SERVE_FLAGS"]).split()
    service = Service(cleanup, command, variables, tmp_path, port)
    service.await_success("/readyz")
    assert service.append() == 200
    assert (tmp_path / "store.db").exists()

    reload = settings["ExecReload"].replace("$MAINPID", str(service.process.pid))
    subprocess.run(reload.split(), check=True)
    wait_for("the reload", lambda: '"event":"reloaded"' in service.log.read_text())
    assert service.append() == 200
    assert service.stop() == 0
    assert TOKEN not in service.log.read_text()

    usage = subprocess.check_output([*command[:2], "--help"], text=True)
    assert int(settings["TimeoutStopSec"]) > int(re.search(r"--drain-timeout.*=(\d+)", usage)[1])
