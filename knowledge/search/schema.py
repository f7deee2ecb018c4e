"""How a passage is stored in a tantivy index."""

from pathlib import Path

import tantivy

from .passages import Cut, Passage
from .records import Record, stable_hash

TERM_FIELDS = ("terms", "heading_terms")
IS_FIRST = "opens"  # Stored indexes mark each document's first passage with this field.
OPENING = 60  # A passage is known again by this many of its first characters.


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in TERM_FIELDS:
        builder.add_text_field(name, stored=True, tokenizer_name="whitespace", index_option="freq")
    for name in ("key", "location"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_boolean_field(IS_FIRST, indexed=True)
    builder.add_boolean_field("is_navigation", indexed=True, stored=True)
    builder.add_integer_field("opening", indexed=True)
    # The passages that were cut from one table, list or listing share this number.
    builder.add_integer_field("whole", indexed=True, stored=True)
    for name in ("repeated", "part"):
        builder.add_integer_field(name, stored=True)
    builder.add_integer_field("number", indexed=True, stored=True, fast=True)
    for name in ("digest", "key_hash"):
        builder.add_integer_field(name, fast=True)
    # A document's first passage carries its whole text, so that one commit covers both.
    for name in ("text", "headings", "joint", "document"):
        builder.add_bytes_field(name, stored=True)
    return builder.build()


SCHEMA = _build_schema()


def open_index(folder: Path | None) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, str(folder) if folder else None)
    index.config_reader(reload_policy="manual")
    return index


def to_stored(
    key: str, number: int, whole: int, record: Record, whole_text: str
) -> tantivy.Document:
    passage, repeated, joint, is_navigation, part = record.cut
    stored = tantivy.Document()
    stored.add_text("terms", record.terms)
    stored.add_text("heading_terms", record.heading_terms)
    stored.add_boolean("is_navigation", is_navigation)
    stored.add_integer("opening", stable_hash(passage.text[:OPENING]))
    stored.add_integer("whole", whole)
    stored.add_integer("repeated", repeated)
    stored.add_integer("part", part)
    if joint is not None:
        stored.add_bytes("joint", joint.encode())
    stored.add_text("key", key)
    stored.add_integer("key_hash", stable_hash(key))
    stored.add_text("location", passage.location)
    stored.add_boolean(IS_FIRST, number == 0)
    stored.add_integer("number", number)
    stored.add_integer("digest", record.digest)
    stored.add_bytes("text", passage.text.encode())
    for heading in passage.headings:
        stored.add_bytes("headings", heading.encode())
    if number == 0:
        stored.add_bytes("document", whole_text.encode())
    return stored


def to_cut(stored: tantivy.Document) -> Cut:
    passage = Passage(
        source=stored["key"][0],
        location=stored["location"][0],
        text=bytes(stored["text"][0]).decode(),
        headings=tuple(bytes(heading).decode() for heading in stored["headings"]),
    )
    joint = next((bytes(joint).decode() for joint in stored["joint"]), None)
    return Cut(passage, stored["repeated"][0], joint, stored["is_navigation"][0], stored["part"][0])
