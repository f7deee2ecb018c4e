"""The files of the project that `rolegraph new` writes."""

_TEAM = """\
# yaml-language-server: $schema=team.schema.json

libraries:
  handbook: documents/

agents:
  clerk:
    instructions: |
      Answer the customer in two or three sentences.
      Look up the shop's rules, and work out the cost of shipping, with your tools.
    tools:
      - tool: lookup
        description: Answer a question about the shop's rules from its handbook.
      - tools.py:shipping_cost
    max_turns: 4
  editor: Approve a reply that is polite and answers the whole question.

teams:
  # A cited answer from the documents. With no model, it quotes them.
  lookup:
    research: handbook

team:
  review_loop:
    writer: clerk
    reviewer: editor
    max_rounds: 2
"""

_TOOLS = '''\
"""A tool is a plain function. The model is shown its name, its docstring and its types."""


def shipping_cost(kilograms: float, express: bool = False) -> str:
    """Work out what it costs to ship a parcel."""
    dollars = (4 + 1.5 * kilograms) * (2 if express else 1)
    return f"${dollars:.2f}"
'''

_TEST = '''\
"""These tests need no key, since a scripted model gives the replies."""

from pathlib import Path

from rolegraph.graphs import load
from rolegraph.models import ScriptedModel, override_model

TEAM = Path(__file__).parent / "team.yaml"


def test_the_clerk_works_out_the_cost_with_the_tool():
    model = ScriptedModel(
        {
            "clerk": [ScriptedModel.calls("shipping_cost", kilograms=2), "It costs $7.00."],
            "editor": [{"approved": True, "comment": ""}],
        }
    )
    with override_model(model):
        run = load(TEAM).invoke({"task": "What does it cost to ship 2 kg?"})
    assert (run["status"], run["result"]) == ("success", "It costs $7.00.")
    assert "$7.00" in model.requests[1].text  # The tool's result went back to the clerk.


def test_the_handbook_answers_with_a_citation(monkeypatch):
    monkeypatch.delenv("ROLEGRAPH_MODEL", raising=False)
    run = load(TEAM, "lookup").invoke({"task": "How long do refunds take?"})
    assert "5 working days" in run["result"]
    assert run["evidence"][0]["source"].endswith("returns.md")
'''

_RETURNS = """\
# Returns

You can return an unused item within 30 days of delivery.

Refunds take 5 working days from when the item reaches us.
"""

_DELIVERY = """\
# Delivery

Standard delivery takes 3 to 5 working days.

Express orders that are placed before noon arrive on the next working day.
"""

_STUDIO = """\
{
  "dependencies": ["."],
  "graphs": { "team": "rolegraph.graphs.studio:team.yaml" }
}
"""

_README = """\
# {name}

A rolegraph team that answers a shop's customers. A clerk writes the reply, and an editor checks it.

These need no model and no key:

```sh
rolegraph run team.yaml:lookup "How long do refunds take?"
rolegraph draw team.yaml -o team.svg
pip install pytest
pytest
```

The whole team needs a model, and its key in `OPENAI_API_KEY`:

```sh
rolegraph estimate team.yaml "What does it cost to ship 2 kg?" --model gpt-5-mini
rolegraph run team.yaml "What does it cost to ship 2 kg?" --model gpt-5-mini
```

| File | What it is |
| --- | --- |
| `team.yaml` | The agents, and how they work together |
| `tools.py` | Functions that the agents can call |
| `documents/` | What `lookup` answers from. Add your own PDF, Word or text files |
| `test_team.py` | Tests with a scripted model |
| `langgraph.json` | For Studio: install rolegraph's `studio` extra, and run `langgraph dev` |
| `team.schema.json` | For editors. After an upgrade, `rolegraph new --schema` prints it anew |
"""


def starter_files(name: str, schema: str) -> dict[str, str]:
    return {
        "README.md": _README.format(name=name),
        "team.yaml": _TEAM,
        "tools.py": _TOOLS,
        "documents/returns.md": _RETURNS,
        "documents/delivery.md": _DELIVERY,
        "test_team.py": _TEST,
        "langgraph.json": _STUDIO,
        "team.schema.json": schema,
        ".gitignore": ".env\n.langgraph_api/\n__pycache__/\n",
    }
