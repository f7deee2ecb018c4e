"""A user's program. Each line that ends in `# wrong` has a mistake, and no other line has one."""

from langchain_openai import ChatOpenAI
from langgraph.types import Command
from pydantic import BaseModel

from rolegraph.advice import estimate
from rolegraph.graphs import (
    Withdrawn,
    map_reduce,
    pipeline,
    research,
    review_loop,
    router,
    stream_answer,
    vote,
)
from rolegraph.knowledge import Library, check_claims
from rolegraph.nodes import Agent, Refusal, Stage, StepContext, Team, Tool, Workspace
from rolegraph.runs import Runs
from rolegraph.state import Settings, StepEvent, TeamOutput, TeamState


class Invoice(BaseModel):
    total: float


def add_tax(given: object) -> float:
    return extractor.parse(given).total * 1.2


def add_rebate(given: float, step: StepContext) -> float:
    return given - extractor.parse(step.results["extractor"]).totl  # wrong


async def check(draft: str) -> dict[str, bool] | Refusal:
    return {"approved": True} if draft else Refusal("needs_info", "There is no draft.")


def pay(amount: int, to: str) -> str:
    return f"Paid {amount} to {to}."


def show(event: StepEvent) -> None:
    print(event["member"], event.get("step"))
    print(event["who"])  # wrong


extractor = Agent("extractor", "Extract.", output=Invoice, tools=[pay, Tool(pay), Workspace("w")])
writer = Agent("writer", "Write.", model=ChatOpenAI(), fallback_models=["gpt-5-mini"])
team = pipeline(extractor, add_tax, Stage(add_rebate, gate=check), lambda total, step: total)
run = team.invoke({"task": "Go.", "vars": {"a": 1}}, context={"model": "gpt-5", "max_cost": 1})
print(run["results"], run["usage"]["calls"] + 1, run["trace"][0]["seconds"], run["status"])
print(extractor.parse(extractor.invoke({"task": "Go."})["result"]).total + 1)
if run["status"] == "waiting":
    team.invoke(Command(resume=run["__interrupt__"][0].value), context=Settings(max_calls=3))
map_reduce(writer, len).invoke({"task": "Go.", "items": [1, 2]})
answer = research([Library(["docs"]), lambda query: [{"source": "a", "text": query}]])
print([claim["verdict"] for claim in answer.invoke({"messages": [("user", "Why?")]})["claims"]])
for piece in stream_answer(review_loop(writer, check), {"task": "Go."}):
    print(piece if isinstance(piece, str | Withdrawn) else piece["reviews"][0]["approved"])
Runs().start(router(team, writer, choose=lambda task: "writer"), {"task": "Go."}, on_event=show)

team.invoke({"tsak": "Go."})  # wrong
team.invoke("Go.")  # wrong
team.invoke({"task": 7})  # wrong
team.invoke({"task": "Go."}, context={"max_call": 3})  # wrong
writer.invoke({"task": "Go."}, context={"max_cost": "1"})  # wrong
estimate(team, "Go.", context={"modle": "gpt-5"})  # wrong
print(run["reslt"])  # wrong
print(run["tally"])  # wrong
print(run["usage"]["tokens"])  # wrong
print(run["usage"]["cost"] + 1)  # wrong
print(run["issues"][0].message)  # wrong
print(vote(writer).invoke({"task": "Go."})["tally"].append(1))  # wrong
print(answer.invoke({"task": "Why?"})["evidence"][0]["page"])  # wrong
print(answer.invoke({"task": "Why?"})["claims"][0]["supported"])  # wrong
print(check_claims("Yes. [1]", ["Yes."])[0]["verdikt"])  # wrong
pipeline("writer")  # wrong
pipeline([writer, extractor])  # wrong
pipeline(ChatOpenAI())  # wrong
pipeline(pay)  # wrong
review_loop(writer, len)  # wrong
router(writer, choose=len)  # wrong
research("docs/")  # wrong
Agent("clerk", "Work.", output=dict)  # wrong
Agent("clerk", "Work.", tools=pay)  # wrong
Refusal("sorry", "No.")  # wrong
Runs().start(team, {"task": "Go."}, on_event=lambda: None)  # wrong


class Output(TeamOutput):
    rounds: int


class State(TeamState, Output):
    pass


own = Team("own", State, Output).build(lambda state: {"result": 1, "issues": []})
print(own.invoke({"task": "Go."})["rounds"] + 1)
print(own.invoke({"task": "Go."})["round"])  # wrong
