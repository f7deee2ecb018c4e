"""What a file declares is what the same words make in Python."""

import json
import runpy
import sys
import warnings

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from rolegraph.advice.evaluation.fingerprint import fingerprint
from rolegraph.graphs import guard, load, pipeline, report, review_loop, vote
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Stage

from command import ROOT
from provider import calls, cooperative, prompt_of, tool_replies

TOOLS = '''
from pydantic import BaseModel

seen = []

class Title(BaseModel):
    title: str

def note(word: str) -> str:
    """Note a word."""
    seen.append(word)
    return "Noted."

def noted(_):
    return seen

def brief(step):
    return f"Be brief about {step.task}"

def echo(*args, **keywords):
    return lambda _: [args, keywords]
'''


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Saves a file in a project that is not the current folder."""
    project = tmp_path / "project"
    (project / "docs").mkdir(parents=True)
    (project / "docs" / "refunds.md").write_text("Refunds take 7 days.")
    (project / "docs" / "old.md").write_text("Refunds take 90 days.")
    (project / "desk_tools.py").write_text(TOOLS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def save(text, encoding="utf-8"):
        (project / "team.yaml").write_bytes(text.encode(encoding))
        return project / "team.yaml"

    yield save
    sys.modules.pop("desk_tools", None)


PATTERNS = (
    "pipeline parallel map_reduce review_loop vote debate orchestrate router swarm group_chat"
)
EXAMPLES = [
    *((file, None) for file in ("handbook_research", "incident_board", "newsroom")),
    *(("patterns", name) for name in PATTERNS.split()),
    *(("sums", name) for name in ("voted", "reviewed", "solver")),
]


@pytest.mark.parametrize(("file", "name"), EXAMPLES)
def test_an_example_in_yaml_is_the_same_graph_as_in_python(provider, file, name):
    in_python = runpy.run_path(str(ROOT / "examples" / f"{file}.py"))[name or "graph"]
    teams = [getattr(in_python, "graph", in_python), load(ROOT / "examples" / f"{file}.yaml", name)]
    provider.script(cooperative)

    def facts(team):
        provider.requests.clear()
        items = {"items": ["a", "b"]} if name == "map_reduce" else {}
        run = team.invoke({"task": "What is the refund policy?"} | items)
        requests = sorted(json.dumps(request, sort_keys=True) for request in provider.requests)
        assert requests
        drawing = team.get_graph(xray=True).draw_mermaid()
        return drawing, fingerprint(team), requests, run["result"], run["status"]

    assert facts(teams[0]) == facts(teams[1])


def test_patterns_nest_and_either_spelling_gives_the_same(saved):
    file = saved("""
        agents:
          writer: Write.
          editor: {instructions: Edit., temperature: 0.5, fallback_models: small}
        teams:
          draft:
            review_loop: {writer: writer, reviewer: editor, threshold: 8}
        team:
          pipeline:
            - report: [docs]
              max_hops: 1
            - stage: draft
              gate: {name: chief, instructions: Judge.}
            - guard:
                member: {vote: {voters: [writer, {agent: poet, instructions: Rhyme.}], samples: 3}}
                after: editor
        """)
    writer = Agent("writer", "Write.")
    editor = Agent("editor", "Edit.", temperature=0.5, fallback_models="small")
    same = pipeline(
        report(Library([file.parent / "docs"]), max_hops=1),
        Stage(
            review_loop(writer, editor, threshold=8, name="draft"), gate=Agent("chief", "Judge.")
        ),
        guard(vote(writer, Agent("poet", "Rhyme."), samples=3), after=editor),
    )
    assert fingerprint(load(file)) == fingerprint(same)
    assert fingerprint(load(saved(file.read_text().replace(": 8", ": 9")))) != fingerprint(same)


def test_teams_nest_as_deep_as_in_python(saved):
    def nested(depth):
        return saved(
            "team: " + "{pipeline: {stages: [" * depth + "desk_tools:noted" + "]}}" * depth
        )

    assert load(nested(100)).builder.depth == 100
    with pytest.raises(ValueError, match="line 1: Teams can be nested at most 100 deep"):
        load(nested(101))


def test_code_beside_the_file_is_imported_once(saved, provider):
    team = load(
        saved("""
        agents:
          - name: clerk
            instructions: {use: desk_tools.py:brief}
            tools: desk_tools.py:note
            output: desk_tools:Title
        team: {pipeline: [clerk, desk_tools:noted]}
        """)
    )
    provider.script(calls(("note", {"word": "tea"})), {"title": "Tea"})
    run = team.invoke({"task": "drinks"})
    assert run["results"] == {"clerk": {"title": "Tea"}, "noted": ["tea"]}
    assert "Be brief about drinks" in prompt_of(provider.requests[0])
    assert sys.modules["desk_tools"].seen == ["tea"]


def test_two_projects_keep_their_own_module_of_one_name(saved, tmp_path):
    first = load(saved("team: desk_tools:noted"))
    (tmp_path / "desk_tools.py").write_text("def noted(_): return 'other'")
    (tmp_path / "other.yaml").write_text("team: desk_tools:noted")
    results = [team.invoke({"task": "Go."})["result"] for team in (load("other.yaml"), first)]
    assert results == ["other", []]


def test_paths_are_relative_to_the_file(saved, provider):
    file = saved("""
        libraries: {handbook: docs}
        tools: {files: {workspace: out}}
        teams:
          lookup: {research: handbook, sources: [docs/refunds.md]}
        team: {name: clerk, instructions: Help., tools: [files, handbook.search]}
        """)
    writes = ("write_file", {"path": "a.txt", "text": "Hi."})
    provider.script(calls(writes, ("search", {"query": "refunds"})), "Done.")
    load(file).invoke({"task": "Go."})
    assert (file.parent / "out" / "a.txt").read_text() == "Hi."
    assert "7 days" in str(tool_replies(provider.requests[1]))
    provider.script(cooperative)
    evidence = load(file, "lookup").invoke({"task": "How long do refunds take?"})["evidence"]
    assert [one["source"] for one in evidence] == [str(file.parent / "docs" / "refunds.md")]


def test_an_mcp_server_beside_the_file_gives_tools_and_a_retriever(saved, provider, monkeypatch):
    file = saved("""
        tools:
          web:
            mcp_server: ${PYTHON}
            args: [server.py]
        agents:
          all: {instructions: Help., tools: [web]}
          one: {instructions: Help., tools: [{tool: web.nested, needs_approval: yes}]}
        team:
          research:
            library: {call: web.retriever, args: [structured]}
        """)
    server = ROOT / "tests" / "nodes" / "tools" / "search_server.py"
    (file.parent / "server.py").write_text(server.read_text())
    monkeypatch.setenv("PYTHON", sys.executable)
    provider.script(cooperative)
    run = load(file).invoke({"task": "When is tea served?"})
    assert run["evidence"][0]["source"].startswith("https://example.com/")
    [whole], [one] = (load(file, name).builder.roster for name in ("all", "one"))
    assert {"nested", "structured"} < {tool.name for tool in whole.tools}
    assert [(tool.name, tool.needs_approval) for tool in one.tools] == [("nested", True)]


def test_middleware_is_called_with_its_arguments(saved, provider):
    file = saved("""
        team:
          name: clerk
          instructions: Help.
          middleware:
            - call: langchain.agents.middleware:PIIMiddleware
              with: {pii_type: email}
            - langchain.agents.middleware:ContextEditingMiddleware
        """)
    assert load(file).invoke({"task": "I am ada@example.com."})["status"] == "success"
    assert "REDACTED_EMAIL" in prompt_of(provider.requests[0])


def test_a_person_pauses_a_team_that_is_given_a_checkpointer(saved, provider, thread):
    file = saved("""
        agents: {writer: Write.}
        people: {manager: Signs it off.}
        team: {review_loop: {writer: writer, reviewer: manager}}
        """)
    team = load(file, checkpointer=InMemorySaver())
    assert team.invoke({"task": "A memo."}, thread)["status"] == "waiting"
    assert team.invoke(Command(resume="yes"), thread)["status"] == "success"


def test_a_scalar_has_the_type_that_its_place_asks_for(saved):
    file = saved("""
        agents:
          no: {instructions: 2024-01-01, max_output_tokens: 1e3, may_decline: on, model: 1.10}
          007: 12:30
        team: {parallel: [no, 007]}
        """)
    no, spy = load(file).builder.roster
    assert (no.name, no.instructions, no.model) == ("no", "2024-01-01", "1.10")
    assert (repr(no.max_output_tokens), no.may_decline) == ("1000", True)
    assert (spy.name, spy.instructions) == ("007", "12:30")


def test_free_data_keeps_words_dates_and_codes_as_text(saved):
    data = "[no, on, 2024-01-01, 01234, '5', 12:30, 1e3, -2, true, ~]"
    team = load(saved(f"team: {{call: desk_tools:echo, with: {{data: {data}}}}}"))
    expected = ["no", "on", "2024-01-01", "01234", "5", "12:30", 1000.0, -2, True, None]
    assert repr(team.invoke({"task": "Go."})["result"][1]["data"]) == repr(expected)


def test_anchors_are_merged_and_a_mappings_own_keys_win(saved):
    file = saved("""
        x-small: &small {model: small, temperature: 0}
        x-large: &large {model: large, max_turns: 3}
        agents:
          a: {temperature: 1, <<: [*small, *large], instructions: &words Help.}
          b: *words
        team: {parallel: [a, b]}
        """)
    a, b = load(file).builder.roster
    assert (a.model, a.temperature, a.max_turns, b.instructions) == ("small", 1, 3, "Help.")


def test_the_environment_fills_a_model_but_never_a_prompt(saved, monkeypatch):
    monkeypatch.setenv("CHOSEN", "large")
    file = saved("""
        team:
          name: a
          instructions: Explain ${CHOSEN}.
          model: ${CHOSEN}
          fallback_models: ["${UNSET_NAME:-small}", "$${CHOSEN}"]
        """)
    [agent] = load(file).builder.roster
    assert (agent.instructions, agent.model) == ("Explain ${CHOSEN}.", "large")
    assert agent.fallback_models == ("small", "${CHOSEN}")


CHINESE = """\
agents:
  写手: |
    写一篇短文：{{主题}}。
    要简洁。
  编辑:\t检查文章。\t
team:
  review_loop: {writer: 写手, reviewer: 编辑}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_loads_the_same_however_it_was_saved(saved, encoding, line_end):
    members = load(saved(CHINESE.replace("\n", line_end), encoding)).builder.roster
    assert [(one.name, one.instructions) for one in members] == [
        ("写手", "写一篇短文：{{主题}}。\n要简洁。\n"),
        ("编辑", "检查文章。"),
    ]


@pytest.mark.parametrize(
    ("instructions", "warning"),
    [
        ("Research {topic}.", "{topic} is not filled in. A variable is written {{topic}}."),
        ("prompts/a.md", "prompts/a.md is not read. Write the instructions here."),
        ("End with the tag #news", "The text ends at the #. To keep the rest, quote it."),
        ('Research {{topic}} as {"a"} # A comment', None),
    ],
)
def test_text_that_may_not_mean_what_it_seems_to_is_warned_of(saved, instructions, warning):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        load(saved(f"team: a\nagents:\n  a: {instructions}"))
    assert [(one.lineno, str(one.message)) for one in caught] == [(3, warning)] * bool(warning)
