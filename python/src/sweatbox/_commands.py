"""One function for each command."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _keywords as keywords
from ._keywords import Path, Scene
from ._process import Outcome, run
from ._values import as_list, flags, scene_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


def render(scene: Scene, **options: Unpack[keywords.Render]) -> dict[str, Any]:
    """Renders a shot to frames and movies, and returns the job's summary."""
    return _call("render", keywords.Render, [scene], options).summary


def turntable(scene: Scene, **options: Unpack[keywords.Turntable]) -> dict[str, Any]:
    """Renders seamless turns of a model or its lights, and returns the job's summary."""
    return _call("turntable", keywords.Turntable, [scene], options).summary


def compare(scene: Scene, new: Scene | None = None, **options: Unpack[keywords.Compare]) -> dict[str, Any]:
    """Returns the report on a rig, or on two versions of it. With `output`, it also renders them side by side."""
    return _call("compare", keywords.Compare, [scene] if new is None else [scene, new], options, "report").summary


def analyze(*scenes: Scene | Sequence[Scene], **options: Unpack[keywords.Analyze]) -> dict[str, Any]:
    """Returns the masses, flights and physical faults of shots, or of the shots in a timeline."""
    return _call("analyze", keywords.Analyze, scenes, options, "output").summary


def export(scene: Scene, **options: Unpack[keywords.Export]) -> dict[str, Any]:
    """Exports meshes, joints, baked animation or a puppet's drags. It has no summary, so the dict is empty."""
    return _call("export", keywords.Export, [scene], options).summary


def inspect(scene: Scene, **options: Unpack[keywords.Inspect]) -> dict[str, Any]:
    """Returns what a model's file or a timeline holds."""
    return _call("inspect", keywords.Inspect, [scene], options).summary


def check(scene: Scene, **options: Unpack[keywords.Inspect]) -> dict[str, Any]:
    """Checks a scene for errors, and returns what it will read and write."""
    return _call("check", keywords.Inspect, [scene], options).summary


def cut(*inputs: Scene | Sequence[Scene], **options: Unpack[keywords.Cut]) -> dict[str, Any]:
    """Cuts shots into one movie, in their order or by a timeline, and returns the job's summary."""
    return _call("cut", keywords.Cut, inputs, options).summary


def encode(pattern: Path, **options: Unpack[keywords.Encode]) -> dict[str, Any]:
    """Makes movies from frames on disk, and returns the job's summary."""
    return _call("encode", keywords.Encode, [pattern], options).summary


def diff(first: Path, second: Path, **options: Unpack[keywords.Diff]) -> dict[str, Any]:
    """Returns the report on two pictures, sequences or movies that match. If they differ, it raises CheckFailed."""
    return _call("diff", keywords.Diff, [first, second], options).summary


def farm(*inputs: Scene | Sequence[Scene], **options: Unpack[keywords.Farm]) -> str:
    """Writes a job for the scheduler that `for_` names. Without `output`, it returns the job's text."""
    return _call("farm", keywords.Farm, inputs, options).printed


def shape_fit(*meshes: Path | Sequence[Path], **options: Unpack[keywords.ShapeFit]) -> dict[str, Any]:
    """Fits a space of body shapes to meshes of one topology, and returns its figures."""
    return _call("shape fit", keywords.ShapeFit, meshes, options).summary


def init(path: Path = "scene.toml", **options: Unpack[keywords.Machine]) -> None:
    """Writes a commented starter scene. An existing file is never replaced."""
    _call("init", keywords.Machine, [path], options)


def schema(**options: Unpack[keywords.Machine]) -> dict[str, Any]:
    """Returns the JSON Schema of scenes."""
    return dict(json.loads(_call("schema", keywords.Machine, [], options).printed))


def completions(shell: str, **options: Unpack[keywords.Machine]) -> str:
    """Returns a shell's completion script."""
    return _call("completions", keywords.Machine, [shell], options).printed


def doctor(**options: Unpack[keywords.Json]) -> dict[str, Any]:
    """Tries a small render, and returns the adapters and encoders that were found."""
    return _call("doctor", keywords.Json, [], options).summary


def version() -> str:
    """Returns the program's version."""
    return _call("--version", keywords.Machine, [], {}).printed.split()[-1]


def _call(
    command: str, allowed: type, inputs: Sequence[object], given: Mapping[str, Any], report_keyword: str | None = None
) -> Outcome:
    """Runs a command, and leaves its JSON in `summary`. `report_keyword` asks for that JSON as one more file."""
    known = allowed.__annotations__
    for keyword in sorted(given.keys() - known.keys()):
        raise TypeError(f"`{command}` has no keyword `{keyword}`; it has {', '.join(sorted(known))}")
    options = dict(given)
    progress = options.pop("progress", None)
    if "json" in known:
        options["json"] = True

    with tempfile.TemporaryDirectory(prefix="sweatbox-") as folder:
        listed = [item for group in inputs for item in ([group] if isinstance(group, Mapping) else as_list(group))]
        names = ["scene"] if len(listed) == 1 else [f"scene{number + 1}" for number in range(len(listed))]
        paths = [_as_file(item, pathlib.Path(folder, name), options) for item, name in zip(listed, names)]
        if options.get("scene") is not None:
            options["scene"] = _as_file(options["scene"], pathlib.Path(folder, "scene"), options)
        report = pathlib.Path(folder, "report.json")
        if report_keyword:
            options[report_keyword] = [*as_list(options.get(report_keyword)), report]

        arguments = [flag for keyword, value in options.items() for flag in flags(keyword, value)]
        outcome = run([*command.split(), "--progress=json", *arguments, "--", *paths], progress)
        if options.get("print_scene"):
            outcome.summary = {"scene": outcome.printed}
        elif report.exists():
            outcome.summary = json.loads(report.read_bytes())
        elif "json" in known and outcome.printed:
            outcome.summary = json.loads(outcome.printed)
        if "reads" in outcome.summary:
            # A dict's file is about to be removed, so nobody should stage it.
            outcome.summary["reads"] = [path for path in outcome.summary["reads"] if not path.startswith(folder)]
    if outcome.error:
        outcome.error.report = outcome.summary or None
        raise outcome.error
    return outcome


def _as_file(scene: Any, stem: pathlib.Path, options: Mapping[str, object]) -> str:
    """A dict is saved as the program prints it, with its paths made absolute from the working directory."""
    if not isinstance(scene, Mapping):
        return os.fsdecode(scene)
    outcome = run(["check", "--print-scene", *flags("folder", options.get("folder")), "-"], given=scene_text(scene))
    if outcome.error:
        raise outcome.error
    file = stem.with_suffix(".toml")
    file.write_text(outcome.printed, encoding="utf-8")
    return str(file)
