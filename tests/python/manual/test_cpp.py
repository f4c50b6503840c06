import re
import subprocess
from pathlib import Path

import pytest
from claims import claimed
from pages import ROOT

# A fragment has `memory` at hand. The write after it gives a subscriber something to print.
FRAGMENT = """int {name}() {{
  const auto memory = memactor::runtime::open({{.store = "team.db"}}).value();
{text}
  memory.append({{.bank = "team", .items = {{{{"After the fragment"}}}}}}).value();
  return 0;
}}
"""

PRINTS = {"README.md": "The launch moved to May\n", "docs/reference/traces.md": '{"type":"write"'}


def name_of(block):
    return re.sub(r"\W", "_", str(block))


def definition(block):
    text = f'#line {block.line + 1} "{block.page}"\n{block.text}'
    if "int main()" in text:
        return text.replace("int main()", f"int {name_of(block)}()").rstrip()[:-1] + "return 0; }\n"
    return FRAGMENT.format(name=name_of(block), text=text)


@pytest.fixture(scope="module")
def snippets(program, tmp_path_factory):
    """One program for all blocks, since the headers take most of the time."""
    blocks = claimed("cpp")
    choices = (f'if (name == "{name_of(each)}") return {name_of(each)}();' for each in blocks)
    source = "".join(map(definition, blocks))
    source += f"int main(int, char** words) {{ std::string name = words[1]; {''.join(choices)}"
    source += " return 1; }"
    prefix, made = Path(program).parents[1], tmp_path_factory.mktemp("cpp") / "snippets"
    headers = prefix / "include" if (prefix / "include/memactor").is_dir() else ROOT / "include"
    compiling = ["c++", "-std=c++20", f"-I{headers}", "-o", made, "-xc++", "-"]
    linking = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmemactor", "-lboost_json"]
    subprocess.run([*compiling, *linking], input=source, text=True, check=True)
    return made


@pytest.mark.parametrize("block", claimed("cpp"), ids=str)
def test_a_block_compiles_and_runs(block, snippets, newcomer):
    ran = subprocess.run([snippets, name_of(block)], **newcomer, capture_output=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.startswith(PRINTS.get(block.page, ""))
    if promised := re.findall(r"// prints: (.*)", block.text):
        assert [line for line in ran.stdout.splitlines() if line] == promised


@pytest.mark.parametrize("block", claimed("actor"), ids=str)
def test_an_actor_block_is_part_of_the_example_that_the_package_test_runs(block):
    example = (ROOT / "examples/own_actors.cpp").read_text()
    assert " ".join(block.text.split()) in " ".join(example.split())


@pytest.mark.parametrize("block", claimed("cmake"), ids=str)
def test_a_cmake_block_is_part_of_the_project_that_the_package_test_builds(block):
    project = (ROOT / "tests/package/CMakeLists.txt").read_text()
    project = re.sub(r"add_executable.*\n", "", project)
    assert block.text in re.sub(r"(target_link_libraries\()\w+", r"\1app", project)
