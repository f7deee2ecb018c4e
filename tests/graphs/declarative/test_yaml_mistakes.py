"""A mistake names the file, the line and the cure. In each case, `<-` marks the line."""

import json
import re
import sys
import traceback
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from rolegraph.graphs import load, team_schema

AGENTS = "agents:\n  writer: Write.\n  editor: Edit.\n"
AGENT = "team:\n  name: a\n  instructions: Help.\n"
LOOP = f"{AGENTS}team:\n  review_loop:\n    writer: writer\n"

# An editor that has the schema finds these too.
OF_SHAPE = {
    f"{LOOP}    reviewer: editor\n    max_round: 1 <-": "Did you mean max_rounds?",
    f"{LOOP}    reviewer: editor\n    max_rounds: two <-": "takes a whole number, not text",
    f"{LOOP}    reviewer: editor\n    max_rounds: 1.5 <-": "takes a whole number, not 1.5",
    f"{LOOP}    reviewer: editor\n    max_rounds: '2' <-": "Remove the quotes",
    f"{LOOP}    reviewer: editor\n  max_rounds: 1 <-": "Indent max_rounds under review_loop",
    f"{LOOP}    reviewer: [editor] <-": "takes one member, not a list",
    f"{AGENTS}team:\n  review_loop: [writer, editor] <-": "Indent `writer:` and `reviewer:`",
    f"{AGENTS}team:\n  reviewloop: <-\n    writer: writer": "Did you mean review_loop?",
    f"{AGENTS}team:\n  sequential: [writer] <-": "Did you mean pipeline?",
    f"{AGENTS}team:\n  pattern: vote <-\n  agents: [writer]": "The kind is a key of its own",
    f"{AGENTS}team:\n  vote:\n    agents: [writer] <-": "Did you mean voters?",
    f"{AGENTS}team: [writer, editor] <-": "put them under a pattern",
    f"{AGENTS}team:\n  vote: [writer]\n  debate: [editor] <-": "list them in a pipeline",
    f"{AGENTS}team:\n  vote:\n  - stage: writer <-": "It goes in the stages of pipeline",
    f"{AGENTS}team:\n  pipeline:\n  - member: writer <-\n    gate: editor": "such as `stage:`",
    f"{AGENTS}team:\n  pipeline:\n  - agent: writer <-": "To use writer, write its name alone",
    f"{AGENTS}team:\n  guard:\n    vote: [writer] <-": "Put it under member",
    f"{AGENTS}pipeline: [writer] <-": "Indent it under `team:`",
    f"{AGENTS}tasks: <-\n  draft: {{agent: writer}}": "list the agents in a pipeline",
    f"{AGENTS}max_cost: 1 <-": "It is a setting of the run",
    "agents:\n  a:\n    role: Analyst <-\n    goal: Find": "backstory together in instructions",
    "analyst: <-\n  role: Analyst\n  backstory: Old": "Indent it under `agents:`. Put the role",
    "agents:\n  a: <-\n    model: small": "The agent a has no instructions",
    f"{AGENT}  tools:\n  - tool: shop:price\n    needs_approval: <-": "needs_approval is empty",
    "agents:\n  a: <-": "Indent `instructions:` under it",
    f"{AGENT}  llm: small <-": "Did you mean model?",
    f"{AGENT}  tool: shop.py:price <-": "Did you mean tools?",
    f"{AGENT}  api_key: sk-private <-": "No key is written in the file",
    f"{AGENT}  may_decline: maybe <-": "takes true or false",
    f"{AGENT}  output: {{title: str}} <-": "Define the class in Python",
    f"{AGENT}  tools:\n  - shop.py: price <-": "no space after its colon",
    f"{AGENT}  middleware:\n  - call: shop:Audit\n    level: 2 <-": "Put level, like any keyword",
    "tools:\n  git:\n    command: npx <-\n    args: [git]": "such as `mcp_server:`",
    "team: {name: a, instructions: Write well, briefly} <-": "put the whole text in quotes",
    "agents:\n  写手：写文章 <-": "a plain colon and a space",
    "- writer <-": "The file must be a mapping",
}
OF_MEANING = {
    f"{LOOP}    reviewer: editr <-": "'editr' is not declared. Did you mean editor?",
    f"{LOOP}    reviewer: editor. <-": "Did you mean editor?",
    f"{LOOP}    reviewer: ｅｄｉｔｏｒ <-": "Did you mean editor?",
    f"{LOOP}    reviewer: Check it for hype <-": "declare an agent with them",
    f"{LOOP}    reviewer: checks.yaml <-": "cannot include another",
    "team:\n  research: .\n  entailment: true <-": "rolegraph.knowledge:LocalEntailment",
    f"{LOOP}    reviewer: nobody <-": "The names are: writer, editor.",
    f"{AGENTS}team:\n  vote: writer, editor <-": "write [writer, editor]",
    f"{AGENTS}teams:\n  writer: {{vote: [editor]}} <-": "declared on line 2 already",
    "teams:\n  a: {vote: [b]}\n  b: {vote: [a]} <-": "a → b → a",
    "agents:\n  a:\n    instructions: Help.\n    tools: [a] <-": "a → a",
    "agents: <-\n  a: Help.": "as in `team: a`",
    "team:\n  research: handbok <-": "not a folder beside the file",
    "team:\n  research:\n    library: ./lost <-": "lost does not exist",
    f"libraries: {{docs: .}}\n{AGENT}  tools: [docs] <-": "name.search",
    f"{AGENT}  tools: [price] <-": "as in tools.py:price",
    f"{AGENT}  tools: [shop.price] <-": "has a colon: shop:price",
    f"{AGENT}  tools: [shop.py:prize] <-": "Did you mean price?",
    f"{AGENT}  tools: [shoop.py:price] <-": "Did you mean shop.py?",
    f"{AGENT}  tools: [no_such_package:price] <-": "Install its package",
    f"{AGENT}  tools: [broken.py:price] <-": "division by zero (broken.py, line 2)",
    f"{AGENT}  output: shop.py:price <-": "output must be a pydantic class",
    f"{AGENT}  middleware: [shop.py:Audit] <-": "put `call:` before it",
    f"{AGENT}  model: ${{UNSET_NAME}} <-": "UNSET_NAME is not set",
    f"{LOOP}    threshold: 80 <-\n    reviewer: editor": "between 1 and 10, not 80",
    f"{AGENTS}team:\n  pipeline:\n  - writer\n  - stage: editor\n    sees: writr <-": "earlier",
    f"{AGENTS}team:\n  swarm: [writer]\n  handoffs:\n    writer: [sales] <-": "names 'sales'",
    "team:\n  remote_agent: a\n  url: http://127.0.0.1\n  token: sk-private <-": '"${NAME}"',
    "tools:\n  a:\n    mcp_server: x\n    env:\n      GIT_TOKEN: sk-private <-": '"${NAME}"',
    "tools:\n  a:\n    mcp_server: http://127.0.0.1/?apiKey=sk-private <-": '"${NAME}"',
    f"{AGENT}  model:\n    call: shop:Model\n    with: {{api_key: sk-private}} <-": '"${NAME}"',
}
OF_SYNTAX = {
    f"{AGENTS}  writer: Again. <-": "given twice, here and on line 2",
    f"```yaml <-\n{AGENT}```": "Remove the lines of ```",
    f"{AGENT}  model:\u00a0small <-\n  max_turns: 2": "non-breaking space follows the colon",
    "agents:\n\ta: Help. <-": "Indent with spaces",
    "agents:\n\u00a0\u00a0a: Help. <-": "non-breaking space",
    "agents:\n  a: {{topic}} <-": 'in quotes: "{{name}}"',
    "agents:\n  a: {{topic}} is the subject. <-": 'in quotes: "{{name}}"',
    "agents:\n  a: Note: sk-private <-": "a second colon",
    "agents:\n  a:Help. <-\n  b: Help.": "no space after it",
    "agents:\n  a: Help.\n  b：写文章 <-\n  c: Help.": "full-width",
    'agents:\n  a: "Help. <-\nteam: a': "is not closed",
    "agents:\n  a: 'Don't.' <-": "Text goes on after its end",
    'libraries:\n  a: "C:\\Users\\docs" <-': "Use single quotes",
    "agents:\n  a: *Help* <-": "Put the whole text in quotes",
    "agents:\n  a: &a [*a] <-": "No anchor &a is complete",
    f"{AGENT} model: small <-": "Check the indentation",
    f"{AGENT}  Then stop. <-\n  model: small": "For text of several lines, use |",
    f"{AGENT}  fallback_models: [${{SMALL}}] <-": "needs quotes",
    f"{AGENT}  model: a\x07 <-": "control character",
    f"{AGENT}---\nteam: b <-": "A second document",
    "team: !!python/object/apply:os.mkdir [made] <-": "Tags are not read",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("shop.py").write_text(
        "def price(item: str): ...\n"
        "class Audit:\n"
        "    def __init__(self, level): raise ValueError(f'Bad level {level}.')"
    )
    Path("broken.py").write_text("import os\n1 / 0")
    yield
    sys.modules.pop("shop", None)


def refusal(text, name=None):
    Path("team.yaml").write_text(text, "utf-8")
    with pytest.raises(ValueError, match=r"^team\.yaml") as caught:
        load("team.yaml", name)
    # Nor does a key come out with the traceback.
    assert "sk-private" not in "".join(
        traceback.format_exception(caught.value.with_traceback(None))
    )
    return str(caught.value)


@pytest.mark.parametrize(("marked", "cure"), (OF_SHAPE | OF_MEANING | OF_SYNTAX).items())
def test_a_mistake_names_its_line_and_the_cure(marked, cure):
    said = refusal(marked.replace(" <-", ""))
    line = marked.partition(" <-")[0].count("\n") + 1
    assert said.startswith(f"team.yaml, line {line}: ")
    assert cure in said


@pytest.mark.parametrize("marked", OF_SHAPE)
def test_the_schema_rejects_a_mistake_of_shape(marked):
    data = json.loads(json.dumps(yaml.safe_load(marked.replace(" <-", ""))))
    assert not Draft7Validator(team_schema()).is_valid(data)


def test_nothing_is_built_before_the_whole_file_is_checked():
    assert "line 5" in refusal(f"{AGENT}  tools: [{{workspace: made}}]\nagents: {{b: {{}}}}")
    assert not Path("made").exists()


def test_an_error_does_not_show_what_the_environment_filled_in(monkeypatch):
    monkeypatch.setenv("LEVEL", "sk-private")
    said = refusal(f"{AGENT}  middleware:\n    call: shop:Audit\n    args: ${{LEVEL}}")
    assert "line 5: Bad level ${LEVEL}. (shop.py, line 3)" in said


def test_a_wrong_name_or_file_suggests_the_nearest():
    assert "declares no 'writr'. Did you mean writer?" in refusal(AGENTS, "writr")
    with pytest.raises(FileNotFoundError, match=re.escape("Did you mean team.yaml?")):
        load("team.yml")


def doubling(first, each):
    return first + "".join(each.format(n=n + 1, before=n) for n in range(60))


BOMBS = {
    "over 20,000 values": doubling("x-0: &a0 [a]\n", "x-{n}: &a{n} [*a{before}, *a{before}]\n"),
    "has over 20,000": doubling(
        "x-0: &a0 {a: b}\n", "x-{n}: &a{n} {{<<: [*a{before}, *a{before}]}}\n"
    ),
    "over 2,000 parts": doubling(
        "agents: {t0: Help.}\nteams:\n", "  t{n}: {{pipeline: [t{before}, t{before}]}}\n"
    ),
    "over 320 levels": "team: " + "[" * 400_000,
    "nested over 320": "- " * 400_000,
    "over the limit of 1,000,000 bytes": "#" * 1_000_001,
    "nested too deeply": "teams:\n" + "".join(f"  t{n}: t{n + 1}\n" for n in range(5_000)),
}


@pytest.mark.parametrize("limit", BOMBS)
def test_a_file_past_a_limit_is_refused(limit):
    assert limit in refusal(BOMBS[limit])
