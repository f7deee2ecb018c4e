"""Builds a random nest of patterns from a seed."""

import json
import random
import re
import threading
from collections import Counter
from itertools import count

from langchain_core.messages import AIMessage

from rolegraph import graphs
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent, Handoff, Message, Specialist, Stage, Tool

from members import named
from provider import instance_of


class Nest:
    def __init__(self, seed, failure_rate):
        self.seed = seed
        self.random = random.Random(seed)
        self.failure_rate = failure_rate
        self.function_runs = Counter()
        self.model = ScriptedModel(self._reply)
        self.settings = {"model": self.model, "prices": {"scripted": {"input": 1, "output": 2}}}
        self._numbers = count()
        self._asked = Counter()
        self._lock = threading.Lock()

    def pattern(self, depth, **options):
        kinds = [name for name in dir(self) if name.startswith("_build_")]
        options["name"] = f"g{next(self._numbers)}"
        return getattr(self, self.random.choice(kinds))(depth, options)

    def member(self, depth, *answers):
        """A nested pattern, an agent, or a function that gives one of the answers."""
        if depth and self.random.random() < 0.4:
            return self.pattern(depth - 1)
        if self.random.random() < 0.5:
            return Agent(f"a{next(self._numbers)}", "Work.")
        name = f"f{next(self._numbers)}"

        def function(given):
            dice = self._dice(name, self.function_runs)
            if dice.random() < self.failure_rate:
                return dice.choice([None, "", RuntimeError]) and _fail()
            answer = dice.choice(answers or ["Red.", "Green."])
            return answer(given) if callable(answer) else answer

        return named(name, function)

    def _dice(self, name, runs):
        """Seeded for each member's nth run, whatever order the branches run in."""
        with self._lock:
            runs[name] += 1
            return random.Random(f"{self.seed} {name} {runs[name]}")

    def _reply(self, request):
        dice = self._dice(request.member, self._asked)
        if dice.random() < self.failure_rate:
            cut = AIMessage("CUT", response_metadata={"finish_reason": "length"})
            return dice.choice(["", cut, RuntimeError("Planned.")])
        if request.member.startswith("t") and dice.random() < 0.5:
            return ScriptedModel.calls("helper", task="Help.")
        if asked := re.search(r"following this schema:\n(.*)", request.text):
            reply = json.dumps(instance_of(json.loads(asked[1]), dice))
            return json.loads(reply, object_hook=_planned_if_error)
        return dice.choice(["Red.", "Green."])

    def _some(self, depth, *answers):
        return [self.member(depth, *answers) for _ in range(self.random.randint(1, 3))]

    def _maybe(self, depth, *answers):
        return self.member(depth, *answers) if self.random.random() < 0.5 else None

    def _reviewer(self, depth):
        return self.member(depth, {"score": 3, "comment": "More."}, {"approved": True})

    def _build_pipeline(self, depth, options):
        gate = self._reviewer(depth) if self.random.random() < 0.3 else None
        last = Stage(self.member(depth), gate=gate, max_rounds=1)
        return graphs.pipeline(*self._some(depth), last, **options)

    def _build_parallel(self, depth, options):
        spares = {"fallback": self._maybe(0), "retries": self.random.randint(0, 1)}
        return graphs.parallel(*self._some(depth), combine=self._maybe(depth), **spares, **options)

    def _build_map_reduce(self, depth, options):
        return graphs.map_reduce(self.member(depth), self._maybe(depth), **options)

    def _build_guard(self, depth, options):
        checks = {side: self._maybe(0, lambda given: given, "Red.") for side in ("before", "after")}
        return graphs.guard(self.member(depth), **checks, **options)

    def _build_review_loop(self, depth, options):
        return graphs.review_loop(
            self.member(depth), self._reviewer(depth), max_rounds=1, **options
        )

    def _build_vote(self, depth, options):
        judge = self._maybe(depth, lambda answers: answers[-1])
        return graphs.vote(*self._some(depth), samples=2, judge=judge, **options)

    def _build_debate(self, depth, options):
        return graphs.debate(*self._some(depth), combine=self._maybe(0), max_rounds=2, **options)

    def _build_router(self, depth, options):
        members = self._some(depth)
        choose = self.member(0, "none", *map(_name, members))
        return graphs.router(*members, choose=choose, fallback=self._maybe(depth), **options)

    def _build_orchestrate(self, depth, options):
        workers = self._some(depth)
        steps = [
            {"id": str(n), "worker": _name(worker), "task": "Do it.", "after": ["0"] if n else []}
            for n, worker in enumerate(workers)
        ]
        roles = {"planner": self.member(0, {"steps": steps}), "combine": self._maybe(depth)}
        return graphs.orchestrate(*workers, **roles, max_steps=3, max_rounds=1, **options)

    def _build_swarm(self, depth, options):
        last = self.member(depth)
        first = self.member(0, "Red.", Handoff(_name(last)), Handoff("nobody"))
        return graphs.swarm(first, self._with_tools(depth), last, **options)

    def _build_group_chat(self, depth, options):
        members = [*self._some(depth), self._with_tools(0)]
        moderator = self._maybe(0, "done", *map(_name, members))
        return graphs.group_chat(*members, moderator=moderator, max_turns=3, **options)

    def _with_tools(self, depth):
        helper = Tool(self.member(depth), name="helper", inherit=self.random.random() < 0.5)
        return Agent(f"t{next(self._numbers)}", "Work.", tools=[helper], max_turns=3)

    def _build_research(self, depth, options):
        def retriever(query):
            return [{"source": "colours", "text": "Red."}]

        writer = self.member(depth, "Red. [1]", "Green.")
        return graphs.research(retriever, writer=writer, max_rounds=1, **options)

    def _build_blackboard(self, depth, options):
        finders = [Specialist(m, reads="advice", writes="colour") for m in self._some(depth)]
        last = self.member(depth, {"advice": "More."}, {"answer": "Red."}, {"answer": "Green."})
        closer = Specialist(last, needs="colour", writes=["advice", "answer"])
        arbiter = self._maybe(depth)
        return graphs.blackboard(
            *finders, closer, goal="answer", arbiter=arbiter, max_rounds=3, **options
        )

    def _build_event_bus(self, depth, options):
        sent = [
            Message("News.", topic="news", priority=1),
            Message("Anyone?", topic="everyone", kind="request", timeout=600),
            Message("Lost.", to="nobody"),
        ]
        members = self._some(depth, "Red.", "Green.", *sent)
        subscriptions = {_name(members[-1]): ["news"]}
        return graphs.event_bus(*members, subscriptions=subscriptions, max_rounds=3, **options)


def _name(member):
    return getattr(member, "name", None) or member.__name__


def _planned_if_error(part):
    """An error that an agent sends on a bus is one of the members' own failures."""
    return part | {"content": "Planned."} if part.get("kind") == "error" else part


def _fail():
    raise RuntimeError("Planned.")
