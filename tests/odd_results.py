"""A run whose tools return what a database or a request cannot hold as it is."""

from dataclasses import dataclass

from langchain_core.tools import tool

from rolegraph.nodes import Agent, Tool

from provider import calls, tool_replies

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
ODD = "a\0b\ud800c"


@dataclass
class Download:
    body: bytes


@tool(return_direct=True)
def last() -> str:
    """Give the answer."""
    return ODD


def fail():
    raise OSError(ODD)


def check_odd_results_are_stored(provider, runs):
    returned = [ODD, {ODD: [ODD]}, b"text", b"\xff\0", Download(b"\xff"), PNG]
    tools = [Tool(lambda at: returned[at], name="get"), Tool(fail, repeatable=False)]
    agent = Agent("clerk", "Work.", tools=[*tools, Tool(last, needs_approval=True)])
    asked = [("get", {"at": at}) for at in range(len(returned))]
    provider.script(calls(*asked, ("fail", {})), calls(("get", {"at": ODD})), calls(("last", {})))
    assert runs.start(agent, {"task": "Go."}, id="odd")["status"] == "waiting"
    run = runs.resume("odd", "yes", team=agent)
    clean = "a\ufffdb\ufffdc"
    assert (run["status"], run["result"]) == ("success", clean)
    assert tool_replies(provider.requests[1]) == [
        clean,
        f'{{"{clean}": ["{clean}"]}}',
        "text",
        "[2 bytes of binary data]",
        '{"body": "[1 bytes of binary data]"}',
        "[image 1]",
        f"Error: OSError: {clean}",
    ]
