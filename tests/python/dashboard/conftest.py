"""A browser on the dashboard that the program serves. Any fault in the page fails its test."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

DEADLINE_MS = 60_000
expect.set_options(timeout=DEADLINE_MS)


@pytest.fixture(scope="session")
def browser():
    chromium = os.environ.get("MEMACTOR_TEST_CHROMIUM") or shutil.which("chromium")
    assert chromium, "install chromium, or name it in MEMACTOR_TEST_CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def command(program, tmp_path):
    """Runs the program on the server's store, as another process."""

    def run(*arguments):
        done = subprocess.run(
            [program, *map(str, arguments), "--store", tmp_path / "store.db", "--json"],
            capture_output=True,
            env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path)},
            timeout=120,
        )
        assert done.returncode == 0, done
        return json.loads(done.stdout)

    return run


@pytest.fixture
def shell(program, tmp_path):
    """Runs a command as it would be pasted into a shell, with a home of its own."""

    def run(line, **variables):
        path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, "HOME": str(tmp_path), **variables}
        done = subprocess.run(
            ["bash", "-c", line], capture_output=True, cwd=tmp_path, env=env, timeout=120
        )
        assert done.returncode == 0, done

    return run


def serve_working_copy(context, folder):
    """Takes the page from a folder, under the server's own policy, so an edit needs no build."""

    def answer(route):
        name = Path(urlsplit(route.request.url).path).name
        if name:
            route.fulfill(path=folder / name)
        else:
            policy = route.fetch().headers["content-security-policy"]
            route.fulfill(path=folder / "index.html", headers={"Content-Security-Policy": policy})

    # Chromium does not count a page that the test supplied as coming from this machine.
    context.grant_permissions(["local-network-access"])
    context.route(re.compile(r"^http://[^/]+/(assets/.*|#.*)?$"), answer)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1400, "height": 900}, color_scheme="light")
    context.set_default_timeout(DEADLINE_MS)
    if folder := os.environ.get("MEMACTOR_TEST_ASSETS"):
        serve_working_copy(context, Path(folder))
    page = context.new_page()
    faults = []

    def on_console(message):
        # The browser logs every refused call, and every request to a server that was stopped.
        # Policy violations, missing assets and the server's own failures do count.
        text, address = message.text, message.location["url"]
        refused = "/v1/" in address and "status of 500" not in text
        expected = text.startswith("Failed to load resource") and (
            refused or "net::ERR_CONN" in text
        )
        if message.type == "error" and not expected:
            faults.append(f"{address}: {text}")

    page.on("console", on_console)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def visit(page):
    """Signs in as `memactor viz` does, waits for the event stream, and goes to a view."""

    def go(server, view=None, token=None, **fields):
        page.goto(f"{server.url}/#token={token or server.token}")
        expect(page.get_by_role("button", name="Live", exact=True)).to_be_visible()
        if view:
            page.goto(f"{server.url}/#/{view}?{urlencode(fields)}")

    return go


@pytest.fixture
def agent(server):
    """Grants an agent a role on the bank `team`, and returns a token for it."""

    def admit(name, role="write", **limits):
        server.call("grant", bank="team", grantee=name, role=role, **limits)
        return server.call("create_token", grantee=name)["token"]

    return admit


@pytest.fixture
def card(page):
    return lambda title: page.get_by_role("region", name=title, exact=True)
