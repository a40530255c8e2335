"""The installed collision library, through the example in its manual."""

import re
import subprocess
from pathlib import Path

from conftest import ROOT, TALUS


def run(*words):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_manuals_example_builds_against_the_one_installed_header(tmp_path):
    prefix = tmp_path / "installed"
    run("cmake", "--install", Path(TALUS).parent, "--prefix", prefix)
    assert [path.name for path in prefix.rglob("*.hpp")] == ["collide.hpp"]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/collide.md").read_text(), re.DOTALL))
    Path("CMakeLists.txt").write_text(blocks["cmake"])
    Path("example.cpp").write_text(blocks["cpp"])
    run("cmake", "-B", "built", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "built")
    assert run("built/example").split() == ["2", "0", "1"]
