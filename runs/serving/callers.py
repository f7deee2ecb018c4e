"""Who may call a served team, and which documents each of them may see."""

import hmac
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from hashlib import pbkdf2_hmac, sha256
from os import PathLike
from pathlib import Path
from typing import Any

from ...knowledge.loaders.plain_text import open_text
from ...knowledge.search.limits import DocumentLimit
from ..store.catalogue import require_name

_SHORTEST_KEY = 16
_FIELDS = ("key_env", "sources", "where")


def _require_key(key: Any, what: str) -> None:
    if not (isinstance(key, str) and len(key) >= _SHORTEST_KEY and key.isascii()):
        raise ValueError(f"{what} must have at least {_SHORTEST_KEY} ASCII characters.")
    if key != key.strip():
        raise ValueError(f"{what} begins or ends with white space, which HTTP cannot send.")


@dataclass
class Caller:
    """Someone who may call a served team, by sending `key` as a bearer token.

    Args:
        name: The owner of the caller's runs in the store. Keys with one name share their tasks.
        key: A secret of at least 16 characters. It is never stored or logged.
        sources: The only files, folders or titles that the caller's runs may see.
        where: The metadata that a document must have for the caller's runs to see it.
    """

    name: str
    key: InitVar[str]
    _: KW_ONLY
    sources: Iterable[str | PathLike[str]] | None = None
    where: Mapping[str, Any] | None = None
    digest: bytes = field(init=False, repr=False)

    def __post_init__(self, key: str) -> None:
        require_name("A caller's name", self.name)
        _require_key(key, f"The key of {self.name!r}")
        self.sources, self.where = DocumentLimit.of(self.sources, self.where)
        self.digest = sha256(key.encode()).digest()


LOCAL = Caller("(local)", os.urandom(_SHORTEST_KEY).hex())
"""Whoever calls a server that has no keys."""


def with_token(callers: Iterable[Caller]) -> list[Caller]:
    """Return the callers, and one for `ROLEGRAPH_TOKEN` if it is set and is none of theirs."""
    listed = list(callers)
    if not all(isinstance(caller, Caller) for caller in listed):
        raise TypeError("callers must be a list of Caller(name, key).")
    for at, caller in enumerate(listed):
        if twin := next((other for other in listed[:at] if other.digest == caller.digest), None):
            raise ValueError(f"{twin.name!r} and {caller.name!r} have the same key.")
    token = os.environ.get("ROLEGRAPH_TOKEN")
    if token and not caller_with(token, listed):
        _require_key(token, "ROLEGRAPH_TOKEN")
        # Servers with different tokens can share a store, so the name must depend on the token.
        mark = pbkdf2_hmac("sha256", token.encode(), b"rolegraph", 200_000).hex()[:12]
        listed.append(Caller(f"(token {mark})", token))
    return listed


def caller_with(key: str, callers: Sequence[Caller]) -> Caller | None:
    sent = sha256(key.encode(errors="replace")).digest()
    return next((caller for caller in callers if hmac.compare_digest(caller.digest, sent)), None)


def read_callers(path: Path) -> list[Caller]:
    """Read a TOML file with a table for each caller. It names the keys' environment variables."""
    try:
        tables = tomllib.loads(open_text(path).read())
        callers = [caller for name, table in tables.items() for caller in _callers(name, table)]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
    if not callers:
        raise ValueError(f"{path} has no callers. Give each a table with key_env.")
    return callers


def _callers(name: str, table: Any) -> list[Caller]:
    if not isinstance(table, dict) or table.keys() - _FIELDS or not table.get("key_env"):
        raise ValueError(f"[{name}] must have key_env, and can have only sources and where too.")
    variables = table["key_env"] if isinstance(table["key_env"], list) else [table["key_env"]]
    keys = [os.environ.get(str(variable), "") for variable in variables]
    if not all(keys):
        # The variable is not named, since a key may have been written there by mistake.
        raise ValueError(f"The key_env of [{name}] must name an environment variable that is set.")
    return [Caller(name, k, sources=table.get("sources"), where=table.get("where")) for k in keys]
