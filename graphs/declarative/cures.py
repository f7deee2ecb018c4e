"""Works out what was probably meant by a name, a kind or a key that does not fit its place."""

import re
from collections.abc import Collection

from .document import Value
from .forms import MEMBER, Form, forms_of, required_keys
from .kinds import KINDS, Kind
from .mistakes import Mistake, cure_for_key, meant_key, nearest, suggestion

_LOCAL_MODELS = {
    "embeddings": "LocalEmbeddings",
    "entailment": "LocalEntailment",
    "reranker": "LocalReranker",
}
_CALL = "write `call: module:Class`, and the keywords under `with:`"


def require_keys(written: dict[str, Value], known: Collection[str], whose: str) -> None:
    for key, value in written.items():
        if key in known:
            continue
        cure = cure_for_key(key, known)
        if value.is_null and not meant_key(key, known):
            cure = "If it is part of a text inside { }, put the whole text in quotes."
        raise Mistake(value.key_line, f"{whose} has no key {key[:60]!r}. {cure}")


def unknown_name(text: str, key: str, form: Form, names: Collection[str]) -> str:
    words = [word for word in re.split(r"[\s,，-]+", text) if word]
    example = text if text.isidentifier() else "name"
    code = f"Python code is given by import path, as in tools.py:{example}."
    if key in _LOCAL_MODELS:
        local = f"rolegraph.knowledge:{_LOCAL_MODELS[key]}"
        cure = f"For a local model, write {local}. For another, {_CALL}."
    elif text.lower().endswith((".yaml", ".yml")):
        cure = "One file cannot include another. Declare that team here, under teams."
    elif near := nearest(text, names):
        cure = f"Did you mean {near}?"
    elif words and all(word in names for word in words):
        cure = (
            f"For a list, write [{', '.join(words)}], or start each line with a dash and a space."
        )
    elif text in form.kinds:
        cure = f"For the kind of that name, write `{text}:` with a colon."
    elif re.fullmatch(r"\w+(\.\w+)+", text) and not text.endswith(".py"):
        cure = f"An import path has a colon: {':'.join(text.rsplit('.', 1))}."
    elif "library" in form.kinds:
        cure = "It is not a folder beside the file, either."
    elif len(words) > 2 and "agent" in form.kinds:
        cure = "If these are instructions, declare an agent with them, and give its name here."
    elif not form.kinds or "tool" in form.kinds or ".py" in text:
        cure = code
    else:
        cure = f"{suggestion(text, names, 'The names are')} {code}"
    return f"{text[:80]!r} is not declared. {cure}"


def likeliest_kind(keys: Collection[str], form: Form) -> Kind | None:
    """Return the kind that a mapping which names none has the most keys of, if it has any."""

    def fit(kind: Kind) -> tuple[int, int, bool]:
        meant = {meant_key(key, kind.parameters) for key in keys} - {None, "name"}
        needed = meant.intersection(required_keys(kind))
        return len(meant), len(needed), kind is form.usual_kind

    best = max(form.kinds.values(), key=fit, default=None)
    return best if best and fit(best)[0] else None


def unknown_kind(keys: dict[str, Value], form: Form, names: Collection[str]) -> Mistake:
    key = next((key for key in keys if key != "name"), "name")
    inside, problem = keys[key].content, f"{key[:60]!r} is not a pattern or another kind of member."
    if meant := meant_key(key, form.kinds):
        problem += f" Did you mean {meant}?"
    elif ":" in key:
        problem = f"To give {key} arguments, {_CALL}."
    elif key.endswith(".py"):
        problem = f"An import path has no space after its colon: {key}:name."
    elif key in names:
        problem = f"To use {key}, write its name alone. Its own keys go where it is declared."
    elif isinstance(inside, dict) and "instructions" in inside:
        problem = f"Declare {key} under agents, or write it here with `name: {key}`."
    elif "tool" in form.kinds and keys.keys() <= {"name", "description"}:
        problem = "A tool needs its function. Add a key such as `tool: tools.py:name`."
    elif (kind := likeliest_kind(keys, form)) and not keys.keys() & {"kind", "type", "pattern"}:
        problem = f"Say what this is: indent its keys under one such as `{kind.key}:`."
    else:
        problem += f" {cure_for_key(key, form.kinds, 'The kinds are')}"
    return Mistake(keys[key].key_line, problem)


def nested_too_soon(key: str, kind: Kind) -> str:
    places = _places_for(key, kind)
    cure = f"Put it under {places[0]}." if places else _home_of(key)
    return f"The {kind.key} has no key {key!r}. {cure}"


def out_of_place(key: str, place: str) -> str:
    return f"{place} takes no {key}. {_home_of(key)}"


def _home_of(key: str) -> str:
    if key in MEMBER.kinds:
        return "It is a member, for the team or one of its roles. Check the indentation."
    place, kind = next((p, kind) for kind in KINDS.values() for p in _places_for(key, kind))
    as_tool = ", or as name.search in an agent's tools" if key == "library" else ""
    return f"It goes in the {place} of {kind.key}{as_tool}."


def _places_for(key: str, kind: Kind) -> list[str]:
    return [name for name, form in forms_of(kind).items() if key in (form.item or form).kinds]
