"""Ctrl-C, the exit and fork, each in an interpreter of its own."""

import subprocess
import sys
import textwrap

import memactor
import pytest

PRELUDE = """
import asyncio, os, signal, sys, threading, time
import memactor

NOTES = [{"content": "launch in May"}, {"content": "launch in June"}]
entered = threading.Event()

def stuck(*arguments):
    entered.set()
    time.sleep(600)

def busy(*arguments):
    entered.set()
    while True:
        time.sleep(0.001)

def in_background(work):
    threading.Thread(target=work, daemon=True).start()
"""


def run(script, folder):
    command = [sys.executable, "-X", "faulthandler", "-c", PRELUDE + textwrap.dedent(script)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=50)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ctrl_c_interrupts_a_call_while_other_threads_run(tmp_path):
    script = """
        go = threading.Event()
        def held(query, texts):
            os.kill(os.getpid(), signal.SIGINT)
            go.wait()
            return [1, 1]

        signal.signal(signal.SIGINT, signal.default_int_handler)
        memory = memactor.open("store.db", reranker=held)
        memory.append("team", items=NOTES)
        try:
            memory.recall("team", query="launch")
        except KeyboardInterrupt:
            print("interrupted with", memory.status("team").items)
        go.set()
    """
    assert run(script, tmp_path) == "interrupted with 2\n"


@pytest.mark.parametrize("wait", ['memory.claim("team", wait_ms=60_000)', "next(items)"])
def test_ctrl_c_ends_a_wait_and_frees_its_place(tmp_path, wait):
    script = f"""
        def interrupt():
            while not memory.load().watchers:
                time.sleep(0.005)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        memory = memactor.open("store.db")
        items = memory.follow("team")
        try:
            in_background(interrupt)
            {wait}
        except KeyboardInterrupt:
            while memory.load().watchers:
                time.sleep(0.005)
        memory.append("team", items=NOTES)
        print(memory.claim("team").attempt, next(items).content)
    """
    assert run(script, tmp_path) == "1 launch in May\n"


EXITS = {
    "a waiting follower": """
        memory = memactor.open("store.db")
        memory.append("team", items=NOTES)
        in_background(lambda: list(memory.follow("team")))
        while not memory.load().watchers:
            time.sleep(0.005)
    """,
    "a stuck reranker and a busy subscriber": """
        memory = memactor.open("store.db", reranker=stuck)
        memory.subscribe(busy)
        memory.append("team", items=NOTES)
        entered.wait()
        entered.clear()
        in_background(lambda: memory.recall("team", query="launch"))
        entered.wait()
    """,
    "a busy embedder that a closed store abandoned": """
        with memactor.open("store.db", embedder=busy) as memory:
            memory.append("team", items=NOTES)
            entered.wait()
    """,
    "daemon threads that keep calling": """
        memory = memactor.open("store.db", token_counter=len)
        memory.subscribe(lambda event: None)
        def write():
            while True:
                try:
                    memory.append("team", items=NOTES)
                    entered.set()
                except memactor.Unavailable:
                    pass
        for _ in range(4):
            in_background(write)
        entered.wait()
    """,
    "unread events and unanswered tasks": """
        memory = memactor.open("store.db").aio
        async def main():
            memory.events()
            await asyncio.gather(*(memory.append("team", items=NOTES) for _ in range(400)))
            tasks = [asyncio.create_task(memory.append("team", items=NOTES)) for _ in range(400)]
            await asyncio.sleep(0)
        asyncio.run(main())
    """,
}


@pytest.mark.parametrize("case", EXITS)
def test_the_exit_is_clean_with_work_in_flight(case, tmp_path):
    run(EXITS[case], tmp_path)
    with memactor.open(tmp_path / "store.db") as memory:
        assert memory.status("team").items >= 2 and memory.verify("team").valid


def test_a_forked_child_is_told_why_and_leaves_the_parent_unharmed(tmp_path):
    script = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        with memactor.open("store.db") as memory, memory.subscribe(lambda event: None):
            memory.append("team", items=NOTES)
            if os.fork() == 0:
                for use in (memory.banks, lambda: asyncio.run(memory.aio.banks()), memactor.open):
                    try:
                        use()
                    except memactor.Unavailable as refusal:
                        print("forked" in str(refusal) and "spawn" in str(refusal))
                sys.exit()
            print(os.wait()[1])
            memory.append("team", items=NOTES)
        if os.fork() == 0:
            memactor.open("store.db").append("team", items=NOTES)
            sys.exit()
        print(os.wait()[1], memactor.open("store.db").status("team").items)
    """
    assert run(script, tmp_path).split() == ["True", "True", "True", "0", "0", "6"]
