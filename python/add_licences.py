"""Adds to a repaired wheel the licence texts of the other projects' code that it holds."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import files
from pathlib import Path

from auditwheel.wheeltools import InWheel

# Their headers are compiled in, so no library stands for them.
HEADER_PACKAGES = ("libboost1.81-dev", "libcli11-dev", "libprotozero-dev")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def package_of(library: Path) -> str:
    # auditwheel's own list misses the libraries that Debian files under /lib.
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)
    owner = subprocess.run(["dpkg-query", "-S", f"*/{name}"], capture_output=True, text=True)
    if owner.returncode != 0:
        sys.exit(f"no Debian package holds {name}, so the wheel cannot carry its licence")
    return owner.stdout.partition(":")[0]


def licence_files(packages: set[str]) -> dict[str, Path]:
    found = {}
    for package in packages:
        notice = found[f"{package}/copyright"] = Path("/usr/share/doc", package, "copyright")
        if not notice.exists():
            sys.exit(f"{notice} is missing, so the wheel cannot carry the licence of {package}")
        # Debian's notices point to the usual licences instead of repeating them.
        for name in re.findall(r"common-licenses/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (COMMON_LICENCES / name).exists():
                found[f"common-licenses/{name}"] = COMMON_LICENCES / name
    (nanobind,) = (each for each in files("nanobind") or () if each.match("*.dist-info/*/LICENSE"))
    return found | {"nanobind/LICENSE": Path(nanobind.locate())}


def add_licences(wheel: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        complete = Path(scratch, wheel.name)
        with InWheel(wheel, complete) as unpacked:
            (information,) = unpacked.glob("*.dist-info")
            packages = set(map(package_of, unpacked.glob("*.libs/*")))
            for name, source in licence_files(packages | set(HEADER_PACKAGES)).items():
                target = information / "licenses/bundled" / name
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        shutil.move(complete, wheel)


if __name__ == "__main__":
    if shutil.which("dpkg-query"):
        add_licences(Path(sys.argv[1]).resolve())
    else:
        print("this is not Debian, so add the libraries' licences yourself", file=sys.stderr)
