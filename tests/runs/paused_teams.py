"""A team of every pattern, each of which does some work and then waits for a person.

`paused_by_0_1_0.sqlite.gz` holds one run of each, stored by running this file on that release:
`python paused_teams.py FILE`. Do not store them again with a later one.
"""

import sys

from rolegraph import graphs
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Handoff, Person, Specialist, Stage, Tool
from rolegraph.runs import Runs

INPUT = {"task": "How long do refunds take?", "items": [1]}
done = []


def work(given):
    done.append("work")
    return "yes"


def pay(amount: int):
    done.append("pay")
    return amount


def hand_over(given):
    return work(given) and Handoff("person")


def plan(given):
    first = {"id": "a", "worker": "work", "task": "Start."}
    return {"steps": [first, {"id": "b", "worker": "person", "task": "End.", "after": ["a"]}]}


def clerk_says(request):
    replies = sum(message.type == "tool" for message in request.messages)
    script = [ScriptedModel.calls("work", given=1), ScriptedModel.calls("pay", amount=5), "yes"]
    return script[replies]


def cite(given):
    return work(given) and "Refunds take 7 days. [1]"


person = Person()
library = Library.from_texts({"Refunds": "Refunds take 7 days."})
tools = [work, Tool(pay, needs_approval=True, repeatable=False)]
TEAMS = {
    "pipeline": graphs.pipeline(Stage(work, gate=person)),
    "parallel": graphs.parallel(work, person),
    "map_reduce": graphs.map_reduce(work, person),
    "review_loop": graphs.review_loop(work, person),
    "vote": graphs.vote(work, person),
    "debate": graphs.debate(work, person),
    "orchestrate": graphs.orchestrate(work, person, planner=plan),
    "router": graphs.router(graphs.pipeline(work, person, name="desk"), choose=lambda _: "desk"),
    "swarm": graphs.swarm(hand_over, person),
    "group_chat": graphs.group_chat(work, person, max_turns=2),
    "blackboard": graphs.blackboard(work, Specialist(person, needs="work")),
    "event_bus": graphs.event_bus(graphs.pipeline(work, person), timeout=600),
    "research": graphs.research(library, writer=cite, reviewer=person),
    "report": graphs.report(library, writer=cite, reviewer=person),
    "agent": Agent("clerk", "Pay.", tools=tools, model=ScriptedModel(clerk_says)),
}

if __name__ == "__main__":
    for name, team in TEAMS.items():
        assert Runs(sys.argv[1]).start(team, INPUT, id=name)["status"] == "waiting", name
    Runs(sys.argv[1]).connect().reclaim_space()
