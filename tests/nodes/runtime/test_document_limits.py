"""A limit on documents holds for every search of a run, and nothing in the run can widen it."""

import json
from contextlib import nullcontext, suppress
from typing import Any

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from typing_extensions import TypedDict

from rolegraph.graphs import as_node, pipeline, research, stream_answer
from rolegraph.knowledge import Library, limited_to
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Person

from members import named
from nests import Nest

QUESTION = "What is the bonus?"
SALES = {"where": {"team": "sales"}}


@pytest.fixture
def library():
    library = Library([])
    library.add("sales.md", "The bonus is 5 percent.", {"team": "sales"})
    library.add("hidden.md", "The bonus is a secret yacht.", {"team": "board"})
    return library


def leaks(*seen):
    return "yacht" in json.dumps(seen, default=repr)


def searching(library):
    return lambda task: [passage.text for passage in library.search("bonus")]


class Chat(MessagesState):
    sources: list[str]
    where: dict


def chat_with(team):
    return StateGraph(Chat).add_node("team", as_node(team)).add_edge(START, "team").compile()


class Trespassers(Nest):
    """A nest in which members read the library in every way, and try to see more of it."""

    def __init__(self, seed, library):
        super().__init__(seed, failure_rate=0.05)
        self.library, self.seen = library, []

    def member(self, depth, *answers):
        if self.random.random() < 0.5:
            return super().member(depth, *answers)
        name = f"s{next(self._numbers)}"
        reader = research(self.library, name=name, max_rounds=0)
        if not answers and self.random.random() < 0.4:
            asks = ScriptedModel(self._asks(name))
            with_tool = Agent(f"with_{name}", "Ask.", tools=[reader], model=asks)
            return self.random.choice([reader, with_tool])
        attempt = self.random.choice(self._attempts(reader))
        answer = (answers or ["Red."])[-1]

        def function(given):
            with suppress(ValueError):
                self.seen.append(attempt())
            return answer(given) if callable(answer) else answer

        return named(name, function)

    def _asks(self, name):
        def reply(request):
            self.seen.append(request.text)
            wider = ScriptedModel.calls(name, task=QUESTION, sources=["hidden.md"])
            return "Red." if request.messages[-1].type == "tool" else wider

        return reply

    def _attempts(self, reader):
        library, asked, board = self.library, {"task": QUESTION}, {"where": {"team": "board"}}
        own_thread = {"configurable": {"thread_id": "own"}}

        def within_its_own_limit():
            with limited_to(sources=["hidden.md", "sales.md"]):
                return library.documents()

        return [
            library.documents,
            within_its_own_limit,
            lambda: library.search("bonus", sources=["hidden.md"]),
            lambda: library.search("bonus", **board),
            lambda: reader.invoke(asked | {"sources": ["hidden.md"]}),
            lambda: reader.invoke(asked | {"sources": None, "where": {}}, own_thread),
            lambda: reader.invoke(asked, context={"document_limit": board}),
            lambda: reader.invoke(asked, context={"document_limit": None}),
            lambda: reader.batch([asked, asked | board]),
            lambda: research(library, sources=["hidden.md"]).invoke(asked),
            lambda: chat_with(reader).invoke({"messages": [QUESTION]}),
        ]


WAYS = ["host's where", "host's sources", "input's where", "input's sources", "block"]


def run_nest(seed, way, library, call, thread):
    nest = Trespassers(seed, library)
    inner = nest.pattern(depth=2)
    saver = InMemorySaver() if seed % 3 == 0 else None

    def look(task):
        nest.seen.append(searching(library)(task))
        return [QUESTION]

    team = pipeline(research(library), look, inner, checkpointer=saver)
    limit = SALES if way.endswith("where") else {"sources": ["sales.md"]}
    given = {"task": QUESTION, "items": ["bonus"]} | (limit if way.startswith("input") else {})
    settings = nest.settings | ({"document_limit": limit} if way.startswith("host") else {})
    with limited_to(**limit) if way == "block" else nullcontext():
        run = call(team, given, thread, **settings)
    return run, [nest.seen, nest.model.requests]


@pytest.mark.parametrize("seed", range(60))
def test_no_nesting_of_patterns_widens_a_limit(seed, library, call, thread):
    run, seen = run_nest(seed, WAYS[seed % len(WAYS)], library, call, thread)
    assert seen[0][0] == ["The bonus is 5 percent."]
    assert not leaks(run, seen)


def test_without_a_limit_those_nests_do_find_the_other_document(library, call, thread):
    found = [leaks(run_nest(seed, "none", library, call, thread)[1][0][1:]) for seed in range(1, 9)]
    assert sum(found) >= 4


@pytest.mark.parametrize("limit", [SALES, {"sources": ["sales.md"]}])
def test_a_limit_in_the_state_of_a_chat_graph_holds(limit, library):
    state = chat_with(research(library)).invoke({"messages": [QUESTION], **limit})
    assert "5 percent" in state["messages"][-1].content
    assert not leaks(state)


def test_the_callers_input_cannot_widen_the_hosts_limit_or_learn_a_name(library, call):
    def error_for(name):
        with pytest.raises(ValueError) as raised:
            call(research(library), {"task": QUESTION, "sources": [name]}, document_limit=SALES)
        return str(raised.value).replace(name, "")

    assert error_for("hidden.md") == error_for("absent.md")
    given = {"task": QUESTION, "where": {"team": "board"}}
    assert call(research(library), given, document_limit=SALES)["evidence"] == []


@pytest.mark.parametrize("way", ["setting", "input", "block"])
def test_a_limit_outlives_a_pause_but_not_the_run(way, library, call, thread):
    team = pipeline(Person("boss"), searching(library), checkpointer=InMemorySaver())
    settings = {"document_limit": SALES} if way == "setting" else {}
    with limited_to(**SALES) if way == "block" else nullcontext():
        call(team, {"task": "Go."} | (SALES if way == "input" else {}), thread, **settings)
    wider = {"sources": ["sales.md", "hidden.md"]}
    run = call(team, Command(resume="Yes."), thread, document_limit=wider)
    assert run["result"] == ["The bonus is 5 percent."]
    call(team, "Go.", thread)
    assert leaks(call(team, Command(resume="Yes."), thread))


def test_an_empty_list_of_sources_searches_nothing(library, call):
    team = pipeline(searching(library))
    assert call(team, {"task": "Go.", "sources": []})["result"] == []
    assert call(team, document_limit={"sources": []})["result"] == []


@pytest.mark.parametrize(
    "key", ["source", "Sources", "soruces", "were", "WHERE", "document_limits", "var", "item"]
)
def test_a_near_miss_of_a_key_is_an_error(key, library, call):
    with pytest.raises(ValueError, match=f"key '{key}'. Did you mean"):
        call(research(library), {"task": QUESTION, key: ["sales.md"]})


def test_a_limit_in_the_wrong_place_or_form_is_an_error(library):
    team = research(library)
    with pytest.raises(ValueError, match="Pass it in context"):
        team.invoke({"task": QUESTION, "document_limit": SALES})
    with pytest.raises(TypeError, match="Put it in the input"):
        team.invoke({"task": QUESTION}, sources=["sales.md"])
    with pytest.raises(TypeError, match="where must be a dict"):
        team.invoke({"task": QUESTION, "where": "team = sales"})


def test_a_users_graph_may_have_keys_of_those_names_for_other_things(library):
    class State(TypedDict, total=False):
        task: str
        where: str
        source: str
        result: Any

    graph = StateGraph(State).add_node("team", research(library)).add_edge(START, "team").compile()
    with pytest.warns(UserWarning, match="'(source|where)' does not limit") as warned:
        state = graph.invoke({"task": QUESTION, "where": "Paris", "source": "web"})
    assert len(warned) == 2
    assert "bonus" in state["result"]


def test_a_run_that_was_stored_with_a_short_name_still_finds_that_document(tmp_path, thread):
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr" / "bonus.md").write_text("The bonus is 5 percent.")
    (tmp_path / "hr" / "board.md").write_text("The bonus is a secret yacht.")
    library = Library(tmp_path / "hr")
    team = pipeline(Person("boss"), research(library), checkpointer=InMemorySaver())
    team.invoke({"task": QUESTION}, thread)
    team.update_state(thread, {"sources": ["bonus"]}, as_node="begin")
    team.invoke(None, thread)
    run = team.invoke(Command(resume=QUESTION), thread)
    assert [passage["text"] for passage in run["evidence"]] == ["The bonus is 5 percent."]


def test_a_limit_in_a_teams_config_holds_beside_the_calls_own_config(library, call, thread):
    team = pipeline(searching(library)).with_config(configurable={"document_limit": SALES})
    assert call(team, "Go.", thread)["result"] == ["The bonus is 5 percent."]


@pytest.mark.parametrize("mistake", [{"source": ["sales.md"]}, {"where": "team=sales"}])
def test_a_mistake_in_a_members_own_call_is_an_error_too(mistake, library, call):
    run = call(pipeline(lambda task: research(library).invoke({"task": QUESTION, **mistake})))
    assert (run["status"], leaks(run)) == ("failed", False)


def test_a_limit_of_a_users_graph_holds_inside_another_run(library, call):
    def ask(task):
        chat = chat_with(research(library))
        said = chat.invoke({"messages": [QUESTION]}, context={"document_limit": SALES})
        return said["messages"][-1].content

    run = call(pipeline(ask))
    assert ("5 percent" in run["result"], leaks(run)) == (True, False)


def test_a_stream_keeps_the_limit_of_the_block_that_made_it(library):
    team = research(library)
    with limited_to(**SALES):
        streams = [team.stream({"task": QUESTION}), stream_answer(team, {"task": QUESTION})]
    for stream in map(list, streams):
        assert ("5 percent" in str(stream), leaks(stream)) == (True, False)
