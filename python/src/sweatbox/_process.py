"""Starts the program, passes on its progress and its warnings, and stops it on an interrupt."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ._errors import CheckFailed, Error, InputError, InputWarning, MachineError
from ._keywords import Progress

_ERRORS: dict[int, type[Error]] = {1: CheckFailed, 2: InputError}
# The program gets this long to remove its unfinished files, and is then killed.
_STOP_SECONDS = 10
# A warning is shown at the user's own line, which is this many calls above `_error`.
_USER_STACK_LEVEL = 5


@dataclass
class Outcome:
    printed: str = ""
    summary: dict[str, Any] = field(default_factory=dict)
    error: Error | None = None


def run(arguments: Sequence[str], progress: Progress | None = None, given: str = "") -> Outcome:
    """Runs the program with `given` as its standard input."""
    outcome = Outcome()
    # With files for two of the streams, the third can be read without a thread, and nothing can block.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(given.encode())
        stdin.seek(0)
        program = _find_program()
        try:
            child = subprocess.Popen([program, *arguments], stdin=stdin, stdout=subprocess.PIPE, stderr=stderr)
        except OSError as error:
            raise MachineError(f"cannot start {program}: {error.strerror}") from error
        with child:
            try:
                for line in child.stdout or ():
                    _read_line(line.decode(errors="replace"), outcome, progress)
                child.wait()
            except BaseException:
                _stop(child)
                raise
        stderr.seek(0)
        outcome.error = _error(child.returncode, stderr.read().decode(errors="replace"))
    return outcome


def _find_program() -> str:
    named = os.environ.get("SWEATBOX")
    program = shutil.which(named or "sweatbox")
    if program:
        return program
    if named:
        raise MachineError(f"the SWEATBOX variable names `{named}`, which is not a program")
    raise MachineError("sweatbox is not on the path: install it, or set the SWEATBOX variable to the program")


def _read_line(line: str, outcome: Outcome, progress: Progress | None) -> None:
    """An event is a JSON object on one line. Reports are printed over many lines."""
    if not re.match(r'\{"(event|version)":.*\}$', line):
        outcome.printed += line
        return
    event = json.loads(line)
    if event.pop("event", None) == "summary":
        outcome.summary = event
    elif progress:
        progress(event["done"], event["total"])


def _stop(child: subprocess.Popen[bytes]) -> None:
    child.terminate()
    try:
        child.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()


def _error(status: int, log: str) -> Error | None:
    """Issues the log's warnings, and makes an error of the rest. A message goes on in indented lines."""
    causes = []
    for message in re.split(r"\n(?=\S)", log.strip()):
        if message.startswith("warning: "):
            warnings.warn(message.removeprefix("warning: "), InputWarning, stacklevel=_USER_STACK_LEVEL)
        elif message:
            causes.append(re.sub("^(error|failed): ", "", message))
    if status == 0:
        return None
    if status < 0:
        causes.append(f"sweatbox was stopped by signal {-status}")
    fallback = "the check has failed" if status == 1 else f"sweatbox exited with status {status}"
    return _ERRORS.get(status, MachineError)("\n".join(causes) or fallback)
