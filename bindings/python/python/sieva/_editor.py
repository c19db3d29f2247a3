"""Editing a document's properties."""

import os
from collections.abc import Iterator, MutableMapping
from datetime import date, datetime, timezone

from sieva import _native
from sieva._types import Value

_TYPES = [(bool, "bool"), (int, "int"), (float, "float"), (date, "date"), (str, "string")]


class _Properties(MutableMapping[str, Value]):
    def __init__(self, native: _native.Editor, custom: bool) -> None:
        self._native, self._custom = native, custom

    def _current(self) -> dict[str, Value]:
        return self._native.properties()[self._custom]

    def __getitem__(self, name: str) -> Value:
        return self._current()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._current())

    def __len__(self) -> int:
        return len(self._current())

    def __repr__(self) -> str:
        return repr(self._current())

    def __setitem__(self, name: str, value: Value) -> None:
        if not self._custom:
            return self._native.set(name, "; ".join(map(str, value)) if isinstance(value, list) else str(value))
        type_name = next((type_name for kind, type_name in _TYPES if isinstance(value, kind)), None)
        if type_name is None:
            raise TypeError("a custom property is a str, int, float, bool or datetime")
        written = value.astimezone(timezone.utc).isoformat() if isinstance(value, datetime) else str(value)
        return self._native.set_custom(name, type_name, written)

    def __delitem__(self, name: str) -> None:
        if not self._native.remove(name, self._custom):
            raise KeyError(name)


class Editor:
    """One open file. Change `properties` and `custom` as dictionaries, and then `save`.

    As a context manager it saves on leaving, unless by an exception.
    """

    def __init__(self, native: _native.Editor) -> None:
        self._native = native
        self.properties: MutableMapping[str, Value] = _Properties(native, custom=False)
        self.custom: MutableMapping[str, Value] = _Properties(native, custom=True)

    def scrub(self) -> dict[str, Value]:
        """Removes the properties that identify people and organisations, and returns them."""
        standard, custom = self._native.scrub()
        return custom | standard

    def save(self, output: str | os.PathLike[str] | None = None) -> bool:
        """Writes the edits to the file, or to a new one. True means that they were stored beside the file's bytes."""
        return self._native.save(output)

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None and self._native.is_dirty():
            self.save()
