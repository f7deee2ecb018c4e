import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from rolegraph.graphs import pipeline, research
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel

from members import codes, members

TOWNS = {
    f"Town {name}": f"{name} is a town where the founder of a mill was born."
    for name in ("Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel")
}
company = Library.from_texts(
    TOWNS
    | {
        "Lumen Works": "Lumen Works makes lamps. Its founder is Orla Venn.",
        "Orla Venn": "Orla Venn grew up by the sea. She was born in Tralee.",
        "Tea": "Tea is served at four.",
    }
)
TWO_STEPS = "Where was the founder of Lumen Works born?"
ANSWER = "She was born in Tralee. [2]"
APPROVAL = {"approved": True, "comment": ""}

shops = Library.from_texts(
    {"Books": "Book refunds take 7 days.", "Games": "Game refunds are paid as credit."}
)
REFUNDS = "What about refunds?"


def found(run):
    return [passage["source"] for passage in run["evidence"]]


def recording(queries):
    def lookup(query):
        queries.append(query)
        return [vars(passage) for passage in company.search(query, 1)]

    return lookup


def test_with_no_model_a_name_leads_to_the_second_document_and_both_are_quoted(call):
    assert "Orla Venn" not in found(call(research(company, max_hops=0), TWO_STEPS))
    run = call(research(company), TWO_STEPS)
    assert (run["status"], found(run)[:2]) == ("success", ["Lumen Works", "Orla Venn"])
    assert "Its founder is Orla Venn. [1]" in run["result"]
    assert ANSWER in run["result"]


def test_a_name_leads_on_in_chinese_too():
    towns = {f"{name}镇": f"{name}镇是一位磨坊创始人出生的地方。" for name in "甲乙丙丁戊己"}
    texts = {"明光灯厂": "明光灯厂的创始人是欧阳岚。", "欧阳岚": "欧阳岚出生于泉州。"}
    run = research(Library.from_texts(towns | texts)).invoke(
        {"task": "明光灯厂的创始人出生在哪里？"}
    )
    assert found(run)[:2] == ["明光灯厂", "欧阳岚"]
    assert "泉州" in run["result"]


def test_a_question_that_one_passage_answers_is_searched_once():
    run = research(company).invoke({"task": "When is tea served?"})
    assert members(run) == ["planner", "retriever", "writer", "reviewer"]


def test_a_users_planner_and_retriever_get_no_extra_calls():
    queries = []
    research(recording(queries)).invoke({"task": TWO_STEPS})
    assert queries == [TWO_STEPS.rstrip("?")]
    run = research(company, planner=lambda question: ["Lumen founder"]).invoke({"task": TWO_STEPS})
    assert [step["input"] for step in run["trace"][:2]] == [TWO_STEPS, "Lumen founder"]
    assert members(run)[2] == "writer"


@pytest.mark.parametrize(
    "plan", [["Lumen"], {"queries": ["Lumen"]}, {"queries": ["Lumen"], "enough": True}]
)
def test_a_simple_question_costs_three_calls(plan):
    scripts = {"planner": [plan], "writer": ["Lumen Works builds lamps. [1]"]}
    model = ScriptedModel(scripts | {"reviewer": [APPROVAL]})
    run = research(company).invoke({"task": "What does Lumen make?"}, context={"model": model})
    assert (run["status"], run["usage"]["calls"]) == ("success", 3)


def test_a_planner_that_needs_more_is_shown_what_was_found(call):
    plans = [{"queries": ["Lumen Works"], "enough": False}, {"queries": ["Venn sea"]}]
    model = ScriptedModel({"planner": plans, "writer": [ANSWER], "reviewer": [APPROVAL]})
    run = call(research(company), TWO_STEPS, model=model)
    assert (run["status"], run["plan"]) == ("success", ["Lumen Works", "Venn sea"])
    assert found(run)[:2] == ["Lumen Works", "Orla Venn"]
    assert "> Lumen Works makes lamps. Its founder is Orla Venn." in model.requests[1].text


@pytest.mark.parametrize("max_hops", [0, 1, 3])
def test_a_planner_that_never_has_enough_stops_at_the_cap(max_hops):
    words = iter(["tea", "lamps", "sea", "mill"])

    def planner(question):
        return {"queries": [next(words)], "enough": False}

    team = research(company, planner=planner, max_hops=max_hops)
    run = team.invoke({"task": "When is tea served?"})
    assert (run["status"], members(run).count("planner")) == ("success", max_hops + 1)


def test_a_planner_with_nothing_new_to_ask_ends_the_search():
    team = research(company, planner=lambda question: {"queries": ["tea"], "enough": False})
    run = team.invoke({"task": "When is tea served?"})
    assert members(run) == ["lambda_1", "retriever", "lambda_1", "writer", "reviewer"]


def test_the_reviewer_sends_for_missing_evidence_and_citations_keep_their_numbers(call):
    first = "Its founder is Orla Venn. [1]"
    wanting = {"approved": False, "comment": "Say where.", "search": ["Venn sea"]}
    scripts = {"writer": [first], "reviewer": [wanting, APPROVAL], "reviser": [f"{first} {ANSWER}"]}
    model = ScriptedModel(scripts)
    run = call(research(company, planner=lambda question: ["Lumen"]), TWO_STEPS, model=model)
    assert (run["status"], found(run)) == ("success", ["Lumen Works", "Orla Venn"])
    assert members(run)[3:] == ["reviewer", "retriever", "reviser", "reviewer"]
    assert run["reviews"][0]["search"] == ["Venn sea"]
    assert "Tralee" in model.requests[2].text


def test_a_reviewers_searches_end_with_its_rounds():
    queries, drafts = [], iter(f"Tea is served at four.{' [1]' * n}" for n in (1, 2, 3))
    team = research(
        recording(queries),
        planner=lambda question: ["tea"],
        writer=lambda text: next(drafts),
        reviewer=lambda draft: {"approved": False, "search": ["lamps"]},
    )
    run = team.invoke({"task": "When is tea served?"})
    assert (codes(run), queries) == (["round_cap"], ["tea", "lamps", "lamps"])
    assert found(run) == ["Tea", "Lumen Works"]


def test_with_no_model_what_the_reviewer_sent_for_is_quoted():
    def reviewer(draft):
        return {"approved": "lamps" in draft, "search": ["Lumen Works lamps"]}

    run = research(company, reviewer=reviewer).invoke({"task": "When is tea served?"})
    assert run["status"] == "success"
    assert "Tea is served at four. [1]" in run["result"]
    assert "Lumen Works makes lamps. [2]" in run["result"]


def test_sources_limit_a_graph_or_one_run(call):
    assert found(call(research(shops, sources=["Games"]), REFUNDS)) == ["Games"]
    team, thread = research(shops, checkpointer=InMemorySaver()), {"thread_id": "1"}
    limited = team.invoke({"task": REFUNDS, "sources": ["Books"]}, {"configurable": thread})
    assert found(limited) == ["Books"]
    assert len(found(team.invoke({"task": REFUNDS}, {"configurable": thread}))) == 2


def test_sources_hold_for_leads_too():
    run = research(company, sources=["Lumen Works", *TOWNS]).invoke({"task": TWO_STEPS})
    assert "Orla Venn" not in found(run)
    # A lead would show that another document has her name.
    assert members(run).count("retriever") == 1
    run = research(company, sources=["Lumen Works", "Orla Venn", *TOWNS]).invoke(
        {"task": TWO_STEPS}
    )
    assert members(run).count("retriever") > 1


def test_a_runs_sources_reach_a_nested_graph_and_outlast_a_pause():
    def clerk(task):
        return interrupt("Which question?")

    team = pipeline(clerk, research(shops), checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    team.invoke({"task": "Ask me.", "sources": ["Games"]}, config)
    run = team.invoke(Command(resume=REFUNDS), config)
    assert run["result"] == "Game refunds are paid as credit. [1]"


@pytest.mark.parametrize("sources", [["Toys"], [], [7], {"Books": 1}])
def test_wrong_sources_are_refused_before_any_request(sources):
    model = ScriptedModel([])
    with pytest.raises((TypeError, ValueError)):
        research(shops, sources=sources)
    with pytest.raises((TypeError, ValueError)):
        research(shops).invoke({"task": REFUNDS, "sources": sources}, context={"model": model})
    assert model.requests == []


def test_sources_need_a_library_and_may_span_several():
    with pytest.raises(ValueError, match="Library"):
        research(recording([]), sources=["Books"])
    team = research([shops, company], sources=["Books", "Tea"])
    assert found(team.invoke({"task": "Refunds and tea"})) == ["Books", "Tea"]
    assert found(team.invoke({"task": "Refunds and tea", "sources": "Tea"})) == ["Tea"]


def test_a_library_and_other_retrievers_are_drawn_on_together_though_one_fails(call):
    def web(query):
        return [{"source": "https://example.com/toys", "text": "Toy refunds need a receipt."}]

    def down(query):
        raise ConnectionError("No route.")

    run = call(research([shops, web, RunnableLambda(down)]), "Do toy refunds need a receipt?")
    assert (run["status"], codes(run)) == ("partial", ["error"])
    assert set(found(run)) == {"Books", "Games", "https://example.com/toys"}
    assert run["result"] == "Toy refunds need a receipt. [2]"
