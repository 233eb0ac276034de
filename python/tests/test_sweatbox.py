"""Runs the package against the program that the SWEATBOX variable names."""

import os
import pathlib
import re
import runpy
import signal
import subprocess
import threading
from fractions import Fraction

import pytest

import sweatbox
from sweatbox import _keywords

SMALL = {"size": (64, 36), "quality": "draft"}
JUMP = {"shot": {"frames": "1-4"}, "actor": {"hero": {"model": "builtin:mannequin", "clip": "jump"}}}
PROJECT = pathlib.Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def help_text(*command):
    return subprocess.check_output([os.environ["SWEATBOX"], *command, "-h"], text=True)


def commands(*parent):
    listed = re.search(r"^Commands:\n(.*?)\n\n", help_text(*parent), re.MULTILINE | re.DOTALL)
    if not listed:
        return [parent]
    names = [name for name in re.findall(r"^  (\S+)", listed[1], re.MULTILINE) if name != "help"]
    return [command for name in names for command in commands(*parent, name)]


@pytest.mark.parametrize("command", commands(), ids="_".join)
def test_each_command_is_a_function_with_exactly_its_flags(command):
    function = getattr(sweatbox, "_".join(command))
    declared = getattr(_keywords, re.fullmatch(r"Unpack\[keywords\.(\w+)\]", function.__annotations__["options"])[1])
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", help_text(*command), re.MULTILINE)) - {"help"}
    assert "threads" in flags
    assert {keyword.rstrip("_").replace("_", "-") for keyword in declared.__annotations__} == flags


def test_the_package_has_the_programs_version():
    assert f'version = "{sweatbox.version()}"' in (PROJECT / "python/pyproject.toml").read_text()


def test_the_manuals_examples_run():
    page = (PROJECT / "docs/python.md").read_text().replace("hero.usd", "builtin:mannequin")
    blocks = re.findall(r"```python\n(.*?)```", page.replace("(1920, 1080)", "(64, 36)"), re.DOTALL)
    assert len(blocks) > 2
    pathlib.Path("examples.py").write_text("\n".join(blocks))
    runpy.run_path("examples.py")
    assert os.path.exists("jump.mp4")


def test_a_render_reports_progress_and_returns_its_summary(folder):
    seen = []
    outputs = ["a, b.mp4", folder / "-f.####.png"]
    summary = sweatbox.render(
        "builtin:mannequin",
        clip="jump",
        frames=range(1, 6, 2),
        output=outputs,
        progress=lambda *at: seen.append(at),
        **SMALL,
    )
    assert summary["frames"] == 3 and seen[-1] == (3, 3)
    assert sorted(os.listdir()) == ["-f.0001.png", "-f.0003.png", "-f.0005.png", "a, b.mp4"]


def test_a_dict_has_paths_from_the_working_directory_and_its_text_stays_text(folder):
    sweatbox.export("builtin:mannequin", clip="walk", output="my models/a.glb")
    name = 'é "$(touch x)" \\ 😀'
    scene = {
        "shot": {"name": name, "fps": Fraction(24000, 1001), "frames": range(1, 4), "artist": None},
        "camera": {"azimuth": {1: 0, 3: 90.5}},
        "actor": {"a.b": {"model": pathlib.Path("my models/a.glb"), "position": (0, 0, 1)}},
    }
    report = sweatbox.analyze(scene, set={"physics.gravity": 1.5})
    assert (report["shot"], report["first"], report["last"], report["gravity"]) == (name, 1, 3, 1.5)
    assert report["fps"] == pytest.approx(23.976, abs=1e-3)
    assert sweatbox.check(scene)["reads"] == [str(folder / "my models/a.glb")]
    assert os.listdir() == ["my models"]


def test_values_become_the_scenes_keys():
    overrides = {"shot.version": "010", "actor.main.holds": {"on": [2, 3]}, "slate": True}
    text = sweatbox.render(
        "builtin:mannequin", clip=False, set=overrides, overlay=["trails", "onion"], print_scene=True
    )
    for line in ['version = "010"', "on = [2, 3]", "clip = false", 'overlay = ["trails", "onion"]']:
        assert line in text["scene"]


def test_dicts_are_cut_encoded_and_sent_to_a_farm():
    assert sweatbox.cut([JUMP, JUMP], "builtin:box", output="seq.mp4", **SMALL)["frames"] == 9
    sweatbox.render(JUMP, output="a.#.png", **SMALL)
    same = {"output": SMALL}
    assert sweatbox.encode("a.#.png", scene=JUMP, set=same, strict=["stale_frames"], output="a.mp4")["frames"] == 4
    assert "#SBATCH" in sweatbox.farm(JUMP, for_="slurm", to="b.mp4")


def test_reports_come_back_as_dicts():
    assert sweatbox.compare("builtin:arm", report="arm.json")["problems"] == []
    assert os.listdir() == ["arm.json"]
    assert "hand_l" in str(sweatbox.inspect("builtin:mannequin"))
    assert "actor" in sweatbox.schema()["properties"]
    assert sweatbox.doctor()["adapters"]


def test_bad_input_raises_the_programs_message():
    with pytest.raises(sweatbox.InputError, match="^.*jumb.*\n.*jump"):
        sweatbox.render("builtin:mannequin", clip="jumb", output="a.mp4")
    with pytest.raises(sweatbox.InputError, match="--help.glb"):
        sweatbox.check("--help.glb")
    with pytest.raises(sweatbox.InputError, match="modle"):
        sweatbox.check({"actor": {"a": {"modle": "a.glb"}}})
    with pytest.raises(TypeError, match="no keyword `sise`"):
        sweatbox.render(JUMP, sise=(1, 1))
    with pytest.raises(TypeError, match="range or a list"):
        sweatbox.render(JUMP, frames=(1, 4))


def test_a_failed_check_holds_its_report():
    with pytest.raises(sweatbox.CheckFailed, match="found floaty") as failure:
        sweatbox.analyze(
            "builtin:mannequin", clip="jump", set={"actor.main.clip.speed": 0.5}, fail_on=["floaty", "pop"]
        )
    assert failure.value.report["verdict"] == "fail"
    sweatbox.render(JUMP, output="a.#.png", **SMALL)
    sweatbox.render(JUMP, output="b.#.png", look="normals", **SMALL)
    assert sweatbox.diff("a.#.png", "a.#.png")["matches"]
    with pytest.raises(sweatbox.CheckFailed) as failure:
        sweatbox.diff("a.#.png", "b.#.png")
    assert not failure.value.report["matches"]


def test_a_machines_failure_has_its_own_class(monkeypatch):
    with pytest.raises(sweatbox.MachineError, match="no such adapter"):
        sweatbox.render(JUMP, adapter="no such adapter", output="a.mp4")
    monkeypatch.setenv("PATH", os.path.dirname(os.environ["SWEATBOX"]))
    monkeypatch.setenv("SWEATBOX", "gone")
    with pytest.raises(sweatbox.MachineError, match="names `gone`"):
        sweatbox.version()
    monkeypatch.delenv("SWEATBOX")
    assert sweatbox.version()


def test_warnings_are_pythons_own_and_point_at_the_caller():
    with pytest.warns(sweatbox.InputWarning, match=r"\[padded_size\]") as caught:
        sweatbox.render(JUMP, size=(65, 36), output="a.mp4")
    assert caught[0].filename == __file__


def test_an_interrupt_stops_the_program_and_leaves_no_file():
    def interrupt(done, total):
        if done == 1:
            threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()

    long_shot = {**JUMP, "shot": {"frames": "1-100000"}}
    with pytest.raises(KeyboardInterrupt):
        sweatbox.render(long_shot, output="a.mp4", progress=interrupt, **SMALL)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert os.listdir() == []
