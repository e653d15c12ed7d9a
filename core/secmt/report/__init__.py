"""The files that a user reads. They show a run's results, and derive none."""

from typing import Any


def write_report(*arguments: Any) -> None:
    __import__("importlib").import_module("secmt.services.report").write_report(*arguments)
