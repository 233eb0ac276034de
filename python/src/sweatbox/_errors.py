"""The exceptions that stand for the program's exit statuses, and its warnings."""

from __future__ import annotations

from typing import Any


class Error(Exception):
    """sweatbox did not succeed. `report` holds its JSON, if it wrote any before it stopped."""

    report: dict[str, Any] | None = None


class CheckFailed(Error):
    """A check that you asked for has failed: `fail_on` found a fault, or `diff` a difference. This is exit status 1."""


class InputError(Error):
    """The input is bad, so a retry will not help. This is exit status 2."""


class MachineError(Error):
    """This machine has failed, so a retry elsewhere may help. This is exit status 3, or a missing or killed program."""


class InputWarning(UserWarning):
    """sweatbox has guessed, ignored or repaired something. The first line ends with the warning's name."""
