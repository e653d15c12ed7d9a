"""Reading what any release stored, and hashing settings so that every release gets the same key."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from secmt.common.files import DamagedFileError, read_json
from secmt.errors import SecmtError

T = TypeVar("T")
Migration = Callable[[dict[str, Any]], None]
"""Changes a record's fields from one format version to the next. A new field with a default needs none."""


class LaterFormatError(SecmtError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a later secmt.", "Upgrade secmt to open it.")


def read_record(path: Path, schema: type[T], current: int, migrations: Mapping[int, Migration] = {}) -> T:
    """`migrations` are listed by the version that each starts from."""
    fields = read_json(path, dict[str, Any])
    if not isinstance(stored := fields.get("format"), int):
        raise DamagedFileError(path, "it has no format version")
    if stored > current:
        raise LaterFormatError(path)
    try:
        for version in range(stored, current):
            if migrate := migrations.get(version):
                migrate(fields)
        return msgspec.convert(fields | {"format": current}, schema, str_keys=True)
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        raise DamagedFileError(path, error) from error


def without_defaults(settings: Struct) -> msgspec.Raw:
    """For a key. A later setting's default is the behaviour before it, so that keys stay as they were."""
    kept = {}
    for field in structs.fields(settings):
        if (value := getattr(settings, field.name)) != field.default:
            kept[field.name] = without_defaults(value) if isinstance(value, Struct) else value
    return msgspec.Raw(msgspec.json.encode(kept))
