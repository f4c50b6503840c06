"""Both ways of installing run the README's example, outside the checkout, in a new environment."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, folder, env=CLEAN):
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *arguments, env=CLEAN):
    run(sys.executable, "-m", "venv", "env", folder=folder)
    run("env/bin/pip", "install", "--no-cache-dir", *arguments, folder=folder, env=env)


def check_installation(folder):
    section = (ROOT / "README.md").read_text().partition("## From Python")[2]
    example = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
    assert run("env/bin/python", "-c", example, folder=folder) == "The launch moved to May\n"

    listing = ["list", "--store", "team.db", "--bank", "team", "--json"]
    assert "The launch moved to May" in run("env/bin/memactor", *listing, folder=folder)

    version = run(
        "env/bin/python", "-c", "import memactor as m; print(m.__version__)", folder=folder
    )
    installed = json.loads(run("env/bin/pip", "list", "--format=json", folder=folder))
    others = {"pip", "setuptools"}
    assert [each for each in installed if each["name"] not in others] == [
        {"name": "memactor", "version": version.strip()}
    ]

    command = ["env/bin/python", "-c", "import memactor.embed"]
    lacking = subprocess.run(command, cwd=folder, env=CLEAN, capture_output=True, text=True)
    assert "pip install 'memactor[embed]'" in lacking.stderr


def check_licences(site):
    [licences] = site.glob("memactor-*.dist-info/licenses/bundled")
    assert "Boost Software License" in (licences / "libboost1.81-dev/copyright").read_text()
    assert "GNU LESSER" in (licences / "common-licenses/LGPL-3").read_text()
    libraries = [re.sub(r"-[0-9a-f]{8}", "", each.name) for each in site.glob("memactor.libs/*")]
    assert libraries
    for owner in run("dpkg-query", "-S", *libraries, folder=site).splitlines():
        assert (licences / owner.partition(":")[0] / "copyright").exists(), owner


def test_the_wheel_is_self_contained(tmp_path):
    run(ROOT / "dev", "wheel", folder=ROOT)
    [wheel] = (ROOT / "build/dist").glob("*.whl")
    install(tmp_path, "--no-index", wheel)
    check_installation(tmp_path)

    [package] = tmp_path.glob("env/lib/*/site-packages/memactor")
    check_licences(package.parent)
    for binary in (*package.glob("_native*.so"), package / "bin/memactor"):
        needed = re.findall(r"(lib[\w+-]+)\S* => (\S+)", run("ldd", binary, folder=tmp_path))
        outside = {name for name, path in needed if not path.startswith(str(tmp_path))}
        assert "libc" in outside
        assert outside <= {
            "libc",
            "libm",
            "libgcc_s",
            "libstdc++",
            "libz",
            "libresolv",
            "libpthread",
        }


def test_pip_builds_from_a_git_url(tmp_path):
    # As in `./dev wheel`, these only let ccache reuse what was compiled in the checkout.
    reuse = {
        "CXX": os.environ.get("CXX", "c++"),
        "CMAKE_CXX_COMPILER_LAUNCHER": shutil.which("ccache") or "",
        "CMAKE_ARGS": "-DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
        "SKBUILD_BUILD_DIR": "build",
        "TMPDIR": str(tmp_path),
        "CCACHE_BASEDIR": str(tmp_path),
    }
    install(tmp_path, f"git+{ROOT.as_uri()}", env={**CLEAN, **reuse})
    check_installation(tmp_path)
