"""Runs sweatbox from Python. Each command is a function, and each flag is a keyword.

    import sweatbox
    sweatbox.render("hero.usd", clip="jump", size=(1920, 1080), output="a.mp4")

The program is found by the SWEATBOX variable, and then on the path.
"""

from ._commands import (
    analyze,
    check,
    compare,
    completions,
    cut,
    diff,
    doctor,
    encode,
    export,
    farm,
    init,
    inspect,
    render,
    schema,
    shape_fit,
    turntable,
    version,
)
from ._errors import CheckFailed, Error, InputError, InputWarning, MachineError

__all__ = [
    "CheckFailed",
    "Error",
    "InputError",
    "InputWarning",
    "MachineError",
    "analyze",
    "check",
    "compare",
    "completions",
    "cut",
    "diff",
    "doctor",
    "encode",
    "export",
    "farm",
    "init",
    "inspect",
    "render",
    "schema",
    "shape_fit",
    "turntable",
    "version",
]
