"""A private PgBouncer in transaction mode."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from local_cluster import HOST, clean_environment, free_port, wait_for

# With `single`, all clients share one session. With `rotating`, each transaction gets another.
SETTINGS = """
[databases]
single = host={host} port={database_port} dbname=postgres pool_size=1
rotating = host={host} port={database_port} dbname=postgres pool_size=6 min_pool_size=3

[pgbouncer]
listen_addr = {host}
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
server_round_robin = 1
"""


class Pooler:
    def __init__(self, cleanup, database):
        self.port = free_port()
        self._database = database
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="memactor-pooler-")))
        (folder / "users.txt").write_text(f'"memactor" "{database.password}"\n')
        (folder / "pgbouncer.ini").write_text(
            SETTINGS.format(host=HOST, port=self.port, database_port=database.port)
        )
        as_owner = {}
        if os.geteuid() == 0:
            # PgBouncer refuses to run as root.
            for path in (folder, *folder.iterdir()):
                shutil.chown(path, "nobody")
            as_owner = {"user": "nobody", "group": "nogroup", "extra_groups": []}
        log = folder / "log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", "pgbouncer.ini"],
                cwd=folder,
                env=clean_environment(),
                stderr=output,
                **as_owner,
            )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)

        def ready():
            assert process.poll() is None, log.read_text()
            with suppress(subprocess.CalledProcessError):
                return self.sql("single", "SELECT 1")

        wait_for("PgBouncer to start", ready)

    def url(self, pool):
        return self._database.url(self.port).removesuffix("postgres") + pool

    def sql(self, pool, statement):
        return self._database.client(
            "psql", "-XAtq", f"-p{self.port}", f"-d{pool}", "-c", statement
        )
