"""Runs a deployment's command on loopback, with no variables but those that it gives."""

import http.client
import json
import subprocess
from contextlib import suppress

from local_cluster import HOST, PATIENCE_SECONDS, wait_for

TOKEN = "the-owner-token-of-this-test"


class Service:
    def __init__(self, cleanup, command, variables, folder, port):
        assert not any("0.0.0.0" in word for word in command)
        self.port = port
        self.log = folder / "log"
        with self.log.open("wb") as output:
            self.process = subprocess.Popen(
                command, env=variables, cwd=folder, stdout=output, stderr=output
            )
        cleanup.enter_context(self.process)
        cleanup.callback(self.process.kill)

    def request(self, path, body=None, headers=None):
        """The status and the body."""
        connection = http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request("POST" if body else "GET", path, body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def await_success(self, path):
        def passes():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(ConnectionError):
                return self.request(path)[0] == 200

        wait_for(path, passes)

    def append(self, host=HOST):
        """The status of a write by a caller that knows the service under this name."""
        body = json.dumps({"bank": "team", "items": [{"content": "The launch moved to May"}]})
        headers = {"Authorization": f"Bearer {TOKEN}", "Host": f"{host}:{self.port}"}
        return self.request("/v1/append", body, headers)[0]

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)
