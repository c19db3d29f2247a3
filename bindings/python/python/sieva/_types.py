"""What sieva gives back. The native module fills the fields by position."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Value = str | list[str] | int | float | list[float] | bool | datetime | bytes
Status = Literal["ok", "partial", "unsupported", "encrypted", "damaged", "limit", "timeout", "crashed", "unreadable"]
Visibility = Literal["shown", "hidden", "deleted"]


@dataclass(slots=True)
class Warning:
    """Something that was skipped, or is otherwise worth knowing."""

    kind: str
    message: str
    page: int | None


@dataclass(slots=True)
class Document:
    """All that was read from one document. `status == "ok"` promises that nothing was skipped."""

    path: str
    inner: list[str]
    """For an embedded document, the names that lead to it from the outside in."""
    content_type: str
    filter: str
    text: str = field(repr=False)
    """Its own text, without that of embedded documents."""
    properties: dict[str, Value] = field(repr=False)
    custom: dict[str, Value] = field(repr=False)
    status: Status
    warnings: list[Warning]
    embedded: list["Document"] = field(repr=False)

    def walk(self) -> Iterator["Document"]:
        """This document, and then all those embedded in it, each before its own."""
        yield self
        for document in self.embedded:
            yield from document.walk()


@dataclass(slots=True)
class Location:
    """Where a chunk or a match starts."""

    inner: list[str]
    page: int | None
    slide: int | None
    sheet: str | None
    cell: str | None


@dataclass(slots=True)
class Chunk:
    """A run of text, which ends with its own separator, or one property."""

    id: int
    kind: Literal["text", "value"]
    break_before: Literal["none", "word", "sentence", "paragraph", "chapter"]
    lcid: int
    locale: str | None
    attribute: str
    location: Location
    role: Literal["body", "heading", "list_item", "table", "header", "footer", "note", "comment"]
    level: int | None
    visibility: Visibility
    text: str | None
    value: Value | None


@dataclass(slots=True)
class Match:
    """One place where a rule matched."""

    rule: str
    location: Location
    property: str | None
    visibility: Visibility
    text: str
    context: str


@dataclass(slots=True)
class Uninspected:
    """A document that was not read in full."""

    inner: list[str]
    status: Status
    reason: str


@dataclass(slots=True)
class ScanReport:
    """The result of a scan. A file is clean only if all of it was read."""

    path: str
    verdict: Literal["clean", "match", "not_fully_inspected"]
    match_count: int
    matches: list[Match]
    uninspected: list[Uninspected]
