"""What is installed and packaged, and the manual's examples as other projects build them."""

import configparser
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, TALUS, talus

BUILD = Path(TALUS).parent


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=1500, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def blocks_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def build_examples(lists, *options):
    Path("CMakeLists.txt").write_text(lists)
    Path("drop.cpp").write_text(blocks_in("install.md", "cpp")[0])
    Path("meet.cpp").write_text(blocks_in("collide.md", "cpp")[0])
    run("cmake", "-B", "built", "-G", "Ninja", *options)
    run("cmake", "--build", "built", "--parallel", os.cpu_count())
    assert run("built/meet").split() == ["2", "0", "1"]
    height, load = map(float, run("built/drop").split())
    weight = 9.81 * 2500 * 4.18879e-6
    assert load == pytest.approx(-weight, rel=0.01)
    assert 0.01 - height == pytest.approx((1.5 * weight * (1 - 0.3**2) / 1e6 / 0.01**0.5) ** (2 / 3), rel=0.01)  # Hertz


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_examples_build_through_find_package(prefix):
    assert sorted(path.name for path in prefix.rglob("*.hpp")) == ["collide.hpp", "simulator.hpp"]
    assert not [path for path in prefix.rglob("*.cmake") if str(ROOT) in path.read_text()]
    build_examples(blocks_in("install.md", "cmake")[0], f"-DCMAKE_PREFIX_PATH={prefix}")


# Compiling the library a second time would take minutes. So its objects are taken from this build, and the test checks
# that the other project would have compiled them from the same sources in the same way.
LAUNCHER = f"""#!/bin/sh
object=$(printf '%s\\n' "$@" | sed -n 's|^_deps/talus-build/\\(.*\\.o\\)$|\\1|p' | tail -n 1)
[ -n "$object" ] || exec "$@"
exec cp "{BUILD}/$object" "_deps/talus-build/$object"
"""


def library_commands(build, source):
    """For each object of the libraries, its flags but those that a build type or scripts/test adds."""
    commands = {}
    for entry in json.loads((Path(build) / "compile_commands.json").read_text()):
        flags, rest = entry["command"].replace(str(Path(source).resolve()), "SOURCE").split(" -o ")
        flags = re.sub(r"\S+/cmake_pch", "cmake_pch", flags)
        if found := re.search(
            r"^CMakeFiles/talus_(?!bench|editing|viewer|imgui|python)\w+\.dir/\S+", rest.split("talus-build/", 1)[-1]
        ):
            levels = [flag for flag in flags.split() if flag.startswith("-O")]
            commands[found[0]] = (set(flags.split()[1:]) - {"-DNDEBUG", "-Werror", *levels}, levels[-1])
    return commands


def test_the_examples_build_through_fetch_content():
    shutil.copytree(ROOT, "origin", ignore=shutil.ignore_patterns(".*", "build", "tests", "docs", "app"))
    run("git", "init", "--quiet", "--initial-branch=main", cwd="origin")
    run("git", "add", ".", cwd="origin")
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "All", cwd="origin")
    lists, fetch = blocks_in("install.md", "cmake")
    lists = lists.replace("find_package(talus REQUIRED)\n", fetch)
    Path("launcher").write_text(LAUNCHER)
    Path("launcher").chmod(0o755)
    options = [f"-DCMAKE_CXX_COMPILER_LAUNCHER={Path('launcher').resolve()}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    build_examples(lists, f"-DTALUS_URL={Path('origin').resolve().as_uri()}", *options)
    ours, fetched = library_commands(BUILD, ROOT), library_commands("built", "built/_deps/talus-src")
    assert len(ours) > 15 and fetched == ours


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this is not a system with Debian's packages")
def test_the_package_runs_its_scenes_with_nothing_of_the_checkout():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed", "-D", "CPACK_TALUS_AS_BUILT=ON")
    (package,) = Path("packed").glob("talus_*.deb")
    assert {"libtbb12", "libc6"} <= set(re.findall(r"[\w.+-]+", run("dpkg-deb", "--field", package, "Depends")))
    run("dpkg-deb", "--extract", package, "root")
    usr = Path("root/usr").resolve()
    assert str(ROOT / "scenes").encode() not in (usr / "bin/talus").read_bytes()
    for scene in ("hopper", usr / "share/talus/scenes/hopper.toml"):
        assert json.loads(run(usr / "bin/talus", "run", scene, "--steps", 5, "--mode", "host", "--json"))["steps"] == 5
    assert json.loads(run(usr / "bin/talus", "plan", "piano", "--json"))["solved"]
    for name in ("man/man1/talus.1", "zsh/vendor-completions/_talus", "fish/vendor_completions.d/talus.fish"):
        assert "threads" in (usr / "share" / name).read_text()
    assert json.loads((usr / "share/talus/scene.schema.json").read_text())["properties"]["world"]
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(usr / "share/applications/talus.desktop")
    assert entry["Desktop Entry"]["Exec"] == "talus view %f"
    assert (usr / f"share/icons/hicolor/scalable/apps/{entry['Desktop Entry']['Icon']}.svg").exists()


@pytest.mark.skipif(" avx2 " not in Path("/proc/cpuinfo").read_text(), reason="this processor has no AVX2")
def test_the_program_becomes_the_build_for_wider_vectors_that_is_beside_it():
    wider = Path("libexec/talus/x86-64-v3/talus")
    wider.parent.mkdir(parents=True)
    wider.write_text('#!/bin/sh\necho wider "$@"\n')
    wider.chmod(0o755)
    Path("bin").mkdir()
    shutil.copy(BUILD / "talus", "bin")
    assert run("bin/talus", "run", "a b") == "wider run a b\n"


def test_the_manual_page_has_every_command_and_flag(prefix):
    page = (prefix / "share/man/man1/talus.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+) ", talus("--help").stdout, re.MULTILINE)
    assert {"run", "view", "plan"} <= set(commands)
    for command in commands:
        section = page.split(f".SS talus {command}\n")[1].split("\n.S")[0]
        flags = set(re.findall(r"^  (--[\w-]+)", talus(command, "--help").stdout, re.MULTILINE))
        assert flags <= set(re.findall(r"--[\w-]+", section)), command


@pytest.mark.parametrize(
    "line, offered",
    [
        ("talus co", "compare collide"),
        ("talus run dr", "drape drum"),
        ("talus run drum --th", "--threads"),
        ("talus run drum --mode h", "hybrid host"),
        ("talus plan pi", "piano"),
        ("talus run drum --out dr", ""),
    ],
)
def test_bash_completes_commands_scenes_flags_and_choices(prefix, line, offered):
    script = f"source {prefix}/share/bash-completion/completions/talus; COMP_WORDS=({line})"
    script += f"; COMP_CWORD={len(line.split()) - 1}; _talus_complete; echo ${{COMPREPLY[@]}}"
    assert run("bash", "-c", script).strip() == offered
