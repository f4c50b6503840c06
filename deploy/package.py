"""Packs the program with every library that it needs beyond the C and C++ runtimes.

`./dev package` runs it, with python/ on its import path: package.py PATH_OF_MEMACTOR FOLDER
"""

import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from add_licences import HEADER_PACKAGES, licence_files

DEPLOY = Path(__file__).resolve().parent
SAMPLES = ("Containerfile", "kubernetes.yaml", "memactor.service")
RUNTIME = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so\.\d+")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def libraries_of(program: Path) -> list[Path]:
    found = re.findall(r"^\t(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", program), re.M)
    if missing := [name for name, path in found if path == "not found"]:
        sys.exit(f"{program} needs {', '.join(missing)}, which this machine lacks")
    return [Path(path) for name, path in found if not RUNTIME.fullmatch(name)]


def packages_of(libraries: list[Path]) -> set[str]:
    # Debian files a library under /lib or under /usr/lib, which are one folder.
    real = [str(each.resolve()) for each in libraries]
    spellings = {*real, *(path.removeprefix("/usr") for path in real)}
    listing = subprocess.run(["dpkg-query", "-S", *spellings], capture_output=True, text=True)
    owners = {
        str(Path(line.partition(": ")[2]).resolve()): line.partition(":")[0]
        for line in listing.stdout.splitlines()
    }
    if unknown := [path for path in real if path not in owners]:
        sys.exit(f"no Debian package holds {unknown[0]}, so the archive cannot carry its licence")
    return set(owners.values())


def place(source: Path, target: Path, mode: int = 0o644) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)
    return target


def add_binaries(program: Path, root: Path) -> set[str]:
    """Returns the Debian packages whose libraries it took."""
    # Unlike a RUNPATH, an RPATH also serves the libraries' own needs, so Debian's stay unchanged.
    packed = place(program, root / "bin/memactor", 0o755)
    output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", packed)
    foreign = []
    for library in libraries_of(program):
        packed = place(library, root / "lib" / library.name)
        if library.name.startswith("libmemactor."):
            output_of("patchelf", "--remove-rpath", packed)
        else:
            foreign.append(library)
    return packages_of(foreign)


def add_notices(packages: set[str], folder: Path) -> None:
    place(DEPLOY.parent / "LICENSE", folder / "LICENSE")
    for name, source in licence_files(packages).items():
        # Only the Python package holds nanobind.
        if not name.startswith("nanobind/"):
            place(source, folder / "bundled" / name)
    form = "${Package} ${source:Package}=${source:Version}\n"
    (folder / "sources.txt").write_text(output_of("dpkg-query", "-W", "-f", form, *packages))


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def pack(program: Path, folder: Path) -> Path:
    version = output_of(program, "--version").split()[-1]
    folder.mkdir(parents=True, exist_ok=True)
    archive = folder / f"memactor-{version}-linux-{platform.machine()}.tar.gz"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch, "memactor")
        add_notices(add_binaries(program, root) | set(HEADER_PACKAGES), root / "licenses")
        for name in SAMPLES:
            place(DEPLOY / name, root / name)
        whole = Path(scratch, archive.name)
        with tarfile.open(whole, "w:gz", compresslevel=3) as packed:
            packed.add(root, root.name, filter=owned_by_root)
        return whole.replace(archive)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: package.py PATH_OF_MEMACTOR FOLDER")
    if not shutil.which("dpkg-query"):
        sys.exit("the archive takes its libraries' licences from Debian, and this is not Debian")
    print(pack(Path(sys.argv[1]).resolve(), Path(sys.argv[2])))
