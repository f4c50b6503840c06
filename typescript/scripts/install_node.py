"""Installs conda-forge's Node.js 22 in the folder that is given. Debian 12 has only 18."""

import asyncio
import os
import sys

import rattler


async def install(folder: str) -> None:
    system = rattler.VirtualPackage.detect()
    wanted = ["nodejs>=22.18,<23"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1]))
    # A thread of rattler's can outlive the install, and abort an interpreter that shuts down.
    os._exit(0)
