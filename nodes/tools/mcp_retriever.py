"""A search tool of an MCP server, as a LangChain retriever."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from ...state import abridged, as_text
from .mcp_content import parsed, texts_of

Parser = Callable[[str], Iterable[Mapping[str, Any]]]

_ADDRESSES = ("url", "link", "href", "uri", "source")
_TEXTS = ("text", "content", "snippet", "description", "body", "summary")
# A result in plain text starts with its title and its address, each on a labelled line.
_RESULT = re.compile(r"^(?=Title:.*\n(?:[A-Z][\w ]{0,20}:.*\n){0,5}?URL:)", re.MULTILINE)
_LABELLED = re.compile(r"^(Title|URL): *(.*)", re.MULTILINE)
_LABELLED_TEXT = re.compile(rf"^(?:{'|'.join(_TEXTS)}):", re.MULTILINE | re.IGNORECASE)
_LONGEST_NOTICE, _DEEPEST = 200, 6


class MCPRetriever(BaseRetriever):
    send: Callable[[str], Future[dict[str, Any]]]
    parse: Parser | None
    added_metadata: dict[str, Any]

    def _get_relevant_documents(self, query: str, *, run_manager: Any) -> list[Document]:
        return self._documents(self.send(query).result())

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any) -> list[Document]:
        return self._documents(await asyncio.wrap_future(self.send(query)))

    def _documents(self, reply: dict[str, Any]) -> list[Document]:
        texts, structured = texts_of(reply), reply.get("structuredContent")
        said = "\n".join(texts) or as_text(structured or "")
        if reply.get("isError"):
            raise RuntimeError(f"The MCP tool {self.name} failed: {said}")
        if self.parse:
            results = [*self.parse(said)]
            if not all(map(_is_result, results)):
                raise ValueError("parse must return dicts, each with a url or source, and a text.")
            return [*map(self._document, results)]
        values = [*map(parsed, texts)]
        results = [*_results_in(structured)] or [*_results_in(values)]
        if not results and not all(map(_is_nothing_found, values or [structured])):
            raise ValueError(
                f"No result with an address and a text is in the reply of the MCP tool {self.name}."
                f" Pass parse= to read it: {abridged(said, _LONGEST_NOTICE)}"
            )
        return [*map(self._document, results)]

    def _document(self, result: Mapping[str, Any]) -> Document:
        address, text = _first(result, _ADDRESSES), _first(result, _TEXTS)
        about = {key: value for key, value in result.items() if key not in _TEXTS}
        about["source"] = address
        if address.lower().startswith(("http://", "https://")):
            about["url"] = address
        return Document(text, metadata=about | self.added_metadata)


def query_argument(tool: Mapping[str, Any], given: Mapping[str, Any]) -> str:
    """Return the name of the one argument that is left to take the query."""
    schema = tool["inputSchema"]
    known = schema.get("properties", {})
    if unknown := [name for name in given if name not in known]:
        raise ValueError(f"{tool['name']} takes {', '.join(known)}, and not {unknown[0]!r}.")
    free = [name for name in known if name not in given]
    needed = [name for name in free if name in schema.get("required", ())]
    left = needed or [name for name in free if name in ("query", "q")] or free
    if len(left) != 1:
        raise ValueError(
            f"One argument of {tool['name']} must be left for the query, but those left are: "
            f"{', '.join(left) or 'none'}. Give each of the others in arguments."
        )
    return left[0]


def _results_in(value: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    if _is_result(value):
        yield value
    elif isinstance(value, str):
        for block in _RESULT.split(value)[1:]:
            head, *text = _LABELLED_TEXT.split(block, maxsplit=1)
            result = {label.lower(): said.strip() for label, said in _LABELLED.findall(head)}
            yield from filter(_is_result, [result | {"text": "".join(text).strip()}])
    elif isinstance(value, dict | list) and depth < _DEEPEST:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _results_in(inner, depth + 1)


def _is_nothing_found(value: Any, depth: int = 0) -> bool:
    """Tell an empty list, or a notice such as "No results", from results in an unknown form."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_NOTICE and "://" not in value
    if isinstance(value, dict):
        return depth < _DEEPEST and all(_is_nothing_found(v, depth + 1) for v in value.values())
    return not (isinstance(value, list) and value)


def _is_result(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(_first(value, _ADDRESSES) and _first(value, _TEXTS))


def _first(result: Mapping[str, Any], keys: Iterable[str]) -> str:
    return next((text for key in keys if isinstance(text := result.get(key), str) and text), "")
