"""What `./dev package` makes."""

import re
import subprocess
from pathlib import Path


def run(*command, folder="/"):
    done = subprocess.run(
        command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_it_needs_only_the_c_and_cpp_runtimes(unpacked):
    needed = re.findall(r"=> (/\S+)", run("/usr/bin/ldd", unpacked / "bin/memactor"))
    inside = {Path(path).name for path in needed if path.startswith(str(unpacked))}
    outside = {
        Path(path).name.partition(".")[0] for path in needed if Path(path).name not in inside
    }
    assert inside == {each.name for each in (unpacked / "lib").iterdir()}
    assert "libc" in outside
    assert outside <= {"libc", "libm", "libpthread", "libresolv", "libgcc_s", "libstdc++"}


def test_it_runs_through_a_link_from_elsewhere(unpacked, tmp_path):
    program = tmp_path / "memactor"
    program.symlink_to(unpacked / "bin/memactor")
    run(program, "append", "--bank=team", "The launch moved to May", folder=tmp_path)
    assert "moved to May" in run(program, "recall", "--bank=team", "launch", folder=tmp_path)
    run(program, "doctor", folder=tmp_path)


def test_every_library_has_its_licence_and_source(unpacked):
    licences = unpacked / "licenses"
    assert "MIT" in (licences / "LICENSE").read_text()
    assert "Boost Software" in (licences / "bundled/libboost1.81-dev/copyright").read_text()
    assert "GNU LESSER" in (licences / "bundled/common-licenses/LGPL-3").read_text()
    sources = dict(map(str.split, (licences / "sources.txt").read_text().splitlines()))
    for package, source in sources.items():
        assert (licences / "bundled" / package / "copyright").exists(), package
        assert "=" in source
    held = {Path(path).name for path in run("/usr/bin/dpkg-query", "-L", *sources).splitlines()}
    [own] = {each.name for each in (unpacked / "lib").iterdir()} - held
    assert own.startswith("libmemactor.so")
