"""Fifty conversations of two tenants at once, with uploads, disconnects and one `kill -9`.

Both tenants use the same thread names, file names and questions. Each text of theirs has a mark,
which says whose it is. Every wait is for a condition.
"""

import asyncio
import json
import re
import threading
from collections import Counter
from contextlib import suppress

import httpx2

from example_service import PATIENCE_SECONDS, Client, Refused, model, role_in, task_in
from provider import Stalls, prompt_of

TENANTS = ("acme", "globex")
THREADS = 25
# Where a conversation is when the service is killed.
WAITS, HAS_PAID, IS_WRITING, IS_APPROVING = PLACES = ("waits", "paid", "writing", "approving")


class Conversation:
    def __init__(self, day, client, number):
        self.day, self.client, self.thread = day, client, f"chat-{number}"
        self.room, self.mark = 100 + number, f"{client.tenant}user{number:02}"
        self.place, self.disconnects = PLACES[number % 4], number % 3 == 0
        self.tasks = [
            f"What is the door code of the lobby? I am {self.mark}.",
            f"What is the door code of room {self.room}? I am {self.mark}.",
            f"Refund order {self.mark} please.",
            f"What is the door code of cellar {self.room}? I am {self.mark}.",
        ]
        self.acknowledged, self.answers = set(), {}

    async def hold(self):
        day, (lobby, room, refund, cellar) = self.day, self.tasks
        await self.finish(lobby)
        await self.upload("room")
        if self.disconnects:
            await self.disconnect_from(room)
        await self.finish(room)
        waiting = await self.say(refund)
        assert waiting["status"] == "waiting"
        if self.place in (WAITS, IS_APPROVING):
            day.in_place.add(self.mark)
            await (day.restarted if self.place == WAITS else day.kill_is_near).wait()
        elif self.place == HAS_PAID:
            day.to_stall.add((refund, "confirm"))
        else:
            day.to_stall.add((cellar, "write"))
        await self.finish(refund)
        await self.upload("cellar")
        await self.finish(cellar)

    async def say(self, task):
        output = await self.client.say(self.thread, task, on_id=self.acknowledged.add)
        return self.noted(output)

    def noted(self, output):
        if output["status"] != "waiting":
            self.answers[output["run_id"]] = output["result"]
        return output

    async def upload(self, place):
        text = f"The door code of {place} {self.room} is {self.client.tenant}secret{self.room}."
        while True:
            with suppress(httpx2.TransportError):
                await self.client.upload(f"{place} {self.room}.md", text)
                self.day.counts["uploads"] += 1
                return

    async def disconnect_from(self, task):
        day = self.day
        day.to_stall.add((task, "plan"))
        async with self.client.events(f"/threads/{self.thread}/turns", {"text": task}) as events:
            self.acknowledged.add((await anext(events))[1]["run_id"])
            await day.until(lambda: (task, "plan") in day.stalled)
        while (status := (await self.client.turns(self.thread))[-1]["status"]) == "running":
            await asyncio.sleep(0.2)
        asked = [role_in(request) for request in day.provider.requests if task_in(request) == task]
        assert (status, asked) == ("stopped", ["choice", "plan"])
        day.counts["disconnects"] += 1

    async def finish(self, task):
        """Do as a client would that cannot know what became of its last request."""
        while True:
            try:
                turns = await self.client.turns(self.thread)
                turn = next((turn for turn in turns if turn["task"] == task), None)
                if turn is None:
                    await self.say(task)
                elif turn["status"] == "stopped":
                    self.day.counts["resumed"] += 1
                    self.noted(await self.client.output(f"/runs/{turn['run_id']}/resume"))
                elif turn["status"] == "waiting":
                    await self.approve_twice(turn)
                elif turn["status"] == "running":
                    await asyncio.sleep(0.2)
                else:
                    return
            except httpx2.TransportError:
                assert self.day.kill_is_near.is_set(), "A request failed before the kill."
                self.day.counts["requests cut by the kill"] += 1

    async def approve_twice(self, turn):
        both = (self.client.approve(turn) for _ in range(2))
        for outcome in await asyncio.gather(*both, return_exceptions=True):
            if isinstance(outcome, Refused) and outcome.error in ("RunBusy", "RunNotWaiting"):
                self.day.counts["second approvals refused"] += 1
            elif isinstance(outcome, BaseException):
                raise outcome
            else:
                self.noted(outcome)


class BusyDay:
    def __init__(self, provider, service):
        self.provider, self.service = provider, service
        self.counts = Counter()
        self.to_stall, self.stalled, self.in_place = set(), set(), set()
        self.kill_is_near, self.restarted = asyncio.Event(), asyncio.Event()
        self._all_have_begun = threading.Barrier(len(TENANTS) * THREADS, timeout=PATIENCE_SECONDS)
        provider.script(self._reply)
        asyncio.run(asyncio.wait_for(self._run(), 2 * PATIENCE_SECONDS))

    async def until(self, condition, interval=0.02):
        while not condition():
            await asyncio.sleep(interval)

    def _reply(self, request):
        task, role = asked = task_in(request), role_in(request)
        if "lobby" in task and role == "choice":
            self._all_have_begun.wait()
        if asked in self.to_stall and asked not in self.stalled:
            self.stalled.add(asked)
            return Stalls(trickle=True)
        return model(request)

    async def _run(self):
        async with Client(self.service, "acme") as acme, Client(self.service, "globex") as globex:
            self.clients = acme, globex
            self.conversations = [
                Conversation(self, client, number)
                for number in range(THREADS)
                for client in self.clients
            ]
            async with asyncio.TaskGroup() as group:
                watch = group.create_task(self.until(self.service.check_alive))
                for client in self.clients:
                    lobby = f"The door code of the lobby is {client.tenant}secret."
                    await client.upload("lobby.md", lobby)
                work = [self._kill(), *(one.hold() for one in self.conversations)]
                await asyncio.wait([group.create_task(each) for each in work])
                watch.cancel()
            self.turns = {one: await one.client.turns(one.thread) for one in self.conversations}

    async def _kill(self):
        def are_in_place():
            stalled = sum(role != "plan" for _, role in self.stalled.copy())
            return len(self.in_place) + stalled == len(self.conversations)

        await self.until(are_in_place)
        # The kill comes just after a refund is made, before that can be written down.
        paid = len(self.service.refunds())
        self.kill_is_near.set()
        await self.until(lambda: len(self.service.refunds()) > paid + 2, interval=0)
        self.service.kill_and_restart()
        self.restarted.set()

    def crossings(self):
        """Count the requests and the answers that have another's text in them."""
        crossed = Counter()
        for request in self.provider.requests:
            text = json.dumps(request)
            tenants = [tenant for tenant in TENANTS if tenant in text]
            crossed["requests"] += (len(tenants), len({*re.findall(r"user\d\d", text)})) != (1, 1)
        for client, other in zip(self.clients, reversed(TENANTS), strict=True):
            crossed["answers"] += sum(other in heard for heard in client.heard)
        return +crossed

    def check(self):
        assert self.crossings() == {}, "Text crossed tenants."
        for one in self.conversations:
            self._check_turns(one, self.turns[one])
        self._check_refunds()
        assert "Traceback" not in self.service.log.read_text()
        assert self.counts["requests cut by the kill"] >= 24
        turns = sum(map(len, self.turns.values()))
        return {"turns": turns, "model requests": len(self.provider.requests), **self.counts}

    def _check_turns(self, one, turns):
        assert [(t["task"], t["status"]) for t in turns] == [(t, "success") for t in one.tasks]
        results = {turn["run_id"]: turn["result"] for turn in turns}
        assert one.acknowledged <= results.keys()
        assert one.answers.items() <= results.items()
        for turn, place in ((turns[1], "room"), (turns[3], "cellar")):
            said = f"{place} {one.room} is {one.client.tenant}secret{one.room}. "
            cited = int(re.search(rf"{said}\[(\d+)\]", turn["result"])[1])
            assert turn["evidence"][cited - 1]["source"].endswith(f"{place} {one.room}.md")
        last = [r for r in self.provider.requests if task_in(r) == one.tasks[-1]]
        remembered = [m["content"] for m in last[0]["messages"] if m["role"] == "user"]
        assert remembered == one.tasks
        assert all(turn["result"] in prompt_of(last[0]) for turn in turns[:-1])

    def _check_refunds(self):
        made = Counter((refund["tenant"], refund["order"]) for refund in self.service.refunds())
        assert max(made.values()) == 1, "An approved tool ran twice."
        for one in self.conversations:
            # A call that the kill cut short is not made again, and its user is told so.
            is_unsure = "may have been carried out" in self.turns[one][2]["result"]
            assert made[one.client.tenant, one.mark] or is_unsure
            assert not is_unsure or one.place == IS_APPROVING
            self.counts["refunds cut short"] += is_unsure
        self.counts["refunds"] = made.total()
