"""A mistake in a team's file, and the cures that are suggested for one."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from unicodedata import normalize

from ...state import Settings

_MOST_LISTED = 25
_CREW = "Put the role, the goal and the backstory together in instructions."
_TASKS = "Put what each agent is to do in its instructions, and list the agents in a pipeline."
_KEY = "No key is written in the file. It comes from the environment, as OPENAI_API_KEY does."
_ENDPOINT = "The endpoint comes from OPENAI_BASE_URL."
_SETTING = "It is a setting of the run: give it as a flag of the command, or in context=."
_KIND = "The kind is a key of its own, as in `pipeline: [writer, editor]`, and an agent needs none."

# What other frameworks' files have, and this format does not.
_CURES = {
    **dict.fromkeys(Settings.model_fields, _SETTING),
    **dict.fromkeys(("role", "goal", "backstory"), _CREW),
    **dict.fromkeys(("tasks", "task", "expected_output"), _TASKS),
    **dict.fromkeys(("api_key", "apiKey", "openai_api_key"), _KEY),
    **dict.fromkeys(("base_url", "api_base", "endpoint"), _ENDPOINT),
    **dict.fromkeys(("kind", "type", "pattern", "process"), _KIND),
    "model": "Give an agent its own model, or the whole run one with --model or ROLEGRAPH_MODEL.",
    "settings": "A run's settings are given as flags of the command, or in context=.",
    "allow_delegation": "List the other agents in its tools, or make the team a swarm.",
    "verbose": "Remove it. Commands show their progress, and a run has a trace.",
    "context": "A stage gets the result before it. For earlier ones, use a stage with sees.",
    "handoffs": "Give handoffs to the swarm, as `name: [targets]`.",
}

# Other frameworks' words for keys that this format has. The first that fits is suggested.
_SYNONYMS = {
    **dict.fromkeys(("prompt", "system", "system_prompt", "system_message"), "instructions"),
    **dict.fromkeys(("llm", "model_client"), "model"),
    **dict.fromkeys(("output_type", "output_pydantic", "response_format"), "output"),
    **dict.fromkeys(
        ("agents", "members", "participants", "steps", "tasks"),
        "members stages workers voters debaters specialists",
    ),
    **dict.fromkeys(("max_iter", "max_iterations", "rounds"), "max_rounds max_turns"),
    **dict.fromkeys(("crew", "workflow", "graph", "flow"), "team"),
    **dict.fromkeys(("manager", "manager_agent", "supervisor"), "orchestrate planner moderator"),
    **dict.fromkeys(("documents", "docs", "knowledge", "folder"), "libraries library paths"),
    **dict.fromkeys(("command", "url"), "command_or_url"),
    **dict.fromkeys(("sequential", "sequence", "chain"), "pipeline"),
    **dict.fromkeys(("editor", "critic"), "reviewer"),
    "agent": "member worker",
    "map": "worker",
    "path": "paths folder library",
    "max_tokens": "max_output_tokens",
    "concurrent": "parallel",
    "hierarchical": "orchestrate",
    "handoff": "swarm",
    "human": "person",
    "mcp": "mcp_server",
    "mcp_servers": "tools",
    "function": "tool",
}


class Mistake(Exception):
    """The loader adds the file's name, and raises `ValueError` in its place."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def meant_key(key: str, known: Collection[str]) -> str | None:
    if re.search("[.:]", key):  # It is an import path.
        return None
    synonyms = [word for word in [key, *_SYNONYMS.get(key, "").split()] if word in known]
    return synonyms[0] if synonyms else None if key in _CURES else nearest(key, known)


def cure_for_key(key: str, known: Collection[str], lead_in: str = "Its keys are") -> str:
    if meant := meant_key(key, known):
        return f"Did you mean {meant}?"
    return _CURES.get(key) or suggestion(key, known, lead_in)


def suggestion(word: str, known: Collection[str], lead_in: str) -> str:
    """Ask whether the nearest known word was meant. If none is near, list them."""
    if near := nearest(word, known):
        return f"Did you mean {near}?"
    more = " and more" if len(known) > _MOST_LISTED else ""
    return f"{lead_in}: {', '.join([*known][:_MOST_LISTED]) or 'none'}{more}."


def nearest(word: str, known: Collection[str]) -> str | None:
    by_lower = {one.lower(): one for one in known}
    found = get_close_matches(normalize("NFKC", word[:100]).lower(), by_lower, n=1, cutoff=0.7)
    return by_lower[found[0]] if found else None
