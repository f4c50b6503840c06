"""What the tests of watchers and claims share."""

import time

LONG = 50_000


def eventually(condition):
    until = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.01)


def await_watchers(server, count):
    eventually(lambda: server.call("load")["watchers"] == count)


def post(server, *texts, tags=("task",)):
    items = [{"content": text, "tags": tags} for text in texts]
    return server.call("append", bank="b", items=items)["ids"]


def admit(server, agent, role):
    """A new token for an agent with this role on the bank."""
    server.call("grant", bank="b", grantee=agent, role=role)
    return server.call("create_token", grantee=agent)
