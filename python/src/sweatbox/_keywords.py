"""The keywords of each command, in the same groups as its flags. `sweatbox COMMAND --help` says what they mean."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, TypedDict, Union

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Sequence[Path]]
Scene = Union[Path, Mapping[str, object]]
Names = Union[str, Sequence[str]]
Progress = Callable[[int, int], object]


class Machine(TypedDict, total=False):
    threads: int | None
    adapter: str | int | None
    progress: Progress | None
    folder: Mapping[str, Path] | None


class Json(Machine, total=False):
    json: Literal[True]


class Frames(Machine, total=False):
    frames: str | int | range | list[int] | None


class Overrides(Frames, total=False):
    fps: str | float | Fraction | None
    set: Mapping[str, object] | None
    strict: bool | Names | None


class Shots(Overrides, total=False):
    size: str | Sequence[int] | None
    overlay: Names | None


class Input(Shots, total=False):
    clip: Path | int | bool | None
    skinning: str | None
    focus: str | None
    rom: bool
    actor: str | None
    print_scene: bool


class Outputs(TypedDict, total=False):
    output: Paths | None


class Conform(TypedDict, total=False):
    shots: Path | None
    placeholders: bool
    name: str | None


class Picture(TypedDict, total=False):
    look: str | None
    quality: str | None
    burn_in: bool
    plate: Path | None


class Movie(TypedDict, total=False):
    codec: str | None
    slate: bool
    audio: Path | None


class Chunks(TypedDict, total=False):
    resume: bool
    shard: str | Sequence[int] | None


class Render(Input, Outputs, Picture, Movie, Chunks, total=False):
    contact_sheet: Path | None


class Turntable(Render, total=False):
    length: int | None
    turn: str | None
    passes: Names | None
    elevation: float | None
    pose: int | None
    animate: bool
    balls: bool
    ruler: bool
    counts: bool


class Compare(Render, total=False):
    methods: Names | None
    report: Paths | None
    fail_on: Names | None


class Analyze(Input, Outputs, Conform, total=False):
    fail_on: Names | None


class Export(Input, Outputs, total=False):
    rotations: bool


class Inspect(Input, Json, total=False):
    pass


class Cut(Shots, Outputs, Conform, Picture, Movie, Chunks, total=False):
    keep: Path | None
    frames_only: bool


class Encode(Overrides, Outputs, Movie, total=False):
    scene: Scene | None
    hold_missing: bool
    burn_in: bool
    contact_sheet: Path | None


class Diff(Frames, Json, total=False):
    tolerance: int | None
    max_bad_pixels: int | None
    ignore_burn_ins: bool
    output: Path | None


class Farm(Input, Conform, Picture, Movie, total=False):
    for_: Literal["openjd", "slurm"]
    output: Path | None
    to: Paths | None
    chunk: int | None
    program: Path | None


class ShapeFit(Json, total=False):
    output: Path
    components: int | None
    align: bool
    rig: Path | None
    measure: Mapping[str, int | Sequence[int]] | None
