"""`examples/service`, as a real process on SQLite."""

import asyncio

import pytest

from busy_day import BusyDay
from example_service import Client, Refused, Service, model


def test_fifty_conversations_with_uploads_disconnects_and_a_kill(provider, tmp_path):
    with Service(tmp_path) as service:
        print(BusyDay(provider, service).check())


async def refusal(request):
    with pytest.raises(Refused) as refused:
        await request
    return refused.value.status, refused.value.error


def test_each_refusal_has_its_status_and_changes_nothing(provider, tmp_path):
    async def use(acme, globex, stranger):
        assert await refusal(stranger.turns("chat")) == (401, None)
        await acme.upload("code.md", "The door code is 4812.")
        for name in ("../globex/code.md", "code.pdf"):
            assert await refusal(acme.upload(name, "The door code is 1.")) == (422, None)
        assert await refusal(acme.say("chat", " ")) == (422, None)
        answer = await acme.say("chat", "What is the door code? My card is 4111 1111 1111 1111.")
        assert answer["result"] == "The door code is 4812. [1]"
        assert (await globex.say("chat", "What is the door code?"))["status"] == "failed"

        waiting = await acme.say("chat", "Refund order 7 please.")
        assert waiting["questions"][0]["value"]["input"] == {"order": "7", "amount": 5}
        cancel = f"/runs/{waiting['run_id']}/cancel"
        assert await refusal(globex.approve(waiting)) == (404, "RunNotFound")
        assert await refusal(globex.ask("POST", cancel)) == (404, "RunNotFound")
        assert await refusal(acme.say("chat", "Hello?")) == (409, "TurnUnfinished")
        assert await acme.ask("POST", cancel) == {"cancelled": True}
        assert await refusal(acme.approve(waiting)) == (409, "RunCancelled")

        await globex.ask("DELETE", "/threads/chat")
        assert [len(await client.turns("chat")) for client in (acme, globex)] == [2, 0]

    async def main():
        clients = [Client(service, tenant) for tenant in ("acme", "globex", "stranger")]
        async with clients[0], clients[1], clients[2]:
            await use(*clients)

    provider.script(model)
    with Service(tmp_path) as service:
        asyncio.run(main())
    assert (service.refunds(), "4111" in str(provider.requests)) == ([], False)
