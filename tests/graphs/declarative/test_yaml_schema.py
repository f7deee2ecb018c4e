"""The format follows the factories, and the published schema follows the format."""

import json
import re
from inspect import isfunction, signature
from typing import Literal, get_origin

import pytest
import yaml
from jsonschema import Draft7Validator

from rolegraph import graphs
from rolegraph.graphs import load, team_schema
from rolegraph.graphs.declarative import kinds
from rolegraph.nodes import MemberLike, TeamGraph

from command import ROOT

PUBLISHED = ROOT / "docs" / "reference" / "team.schema.json"
IN_THE_GUIDE = re.findall(
    r"^```yaml\n(.*?)^```", (ROOT / "docs/guides/yaml.md").read_text("utf-8"), re.S | re.M
)
EXAMPLES = [file.read_text("utf-8") for file in sorted(ROOT.glob("examples/*.yaml"))]


def test_the_published_schema_is_current():
    cure = "Run: rolegraph new --schema > docs/reference/team.schema.json"
    is_current = json.loads(PUBLISHED.read_text("utf-8")) == team_schema()
    assert is_current, cure
    Draft7Validator.check_schema(team_schema())


@pytest.mark.parametrize("text", EXAMPLES + IN_THE_GUIDE, ids=lambda text: text[-30:])
def test_the_schema_accepts_the_examples(text):
    Draft7Validator(team_schema()).validate(yaml.safe_load(text))


@pytest.mark.parametrize("text", IN_THE_GUIDE, ids=lambda text: text[-30:])
def test_the_examples_in_the_guide_have_no_mistake(text, tmp_path):
    # The whole file is checked, though only this agent is built.
    probed = yaml.safe_load(text)
    probed["agents"] = probed.get("agents", {}) | {"probe": "Help."}
    (tmp_path / "team.yaml").write_text(yaml.safe_dump(probed))
    assert load(tmp_path / "team.yaml", "probe").name == "probe"


def test_every_pattern_has_all_its_keywords():
    definitions = team_schema()["definitions"]
    functions = filter(isfunction, (getattr(graphs, name) for name in graphs.__all__))
    returns = {f: signature(f).return_annotation for f in functions if f is not load}
    patterns = [f for f, kind in returns.items() if (get_origin(kind) or kind) is TeamGraph]
    assert len(patterns) >= 15
    for pattern in patterns:
        keys = {k for k, p in signature(pattern).parameters.items() if p.kind is not p.VAR_KEYWORD}
        assert keys <= definitions[f"{pattern.__name__}_keys"]["properties"].keys()


def test_a_new_keyword_needs_no_further_code(monkeypatch, tmp_path):
    def vote(*voters: MemberLike, tie: Literal["first", "last"] = "first") -> TeamGraph:
        """Ask each voter. `tie` says who wins a tie."""
        return graphs.vote(*voters, name=tie)

    monkeypatch.setitem(kinds.KINDS, "vote", kinds.Kind(vote))
    file = tmp_path / "team.yaml"
    file.write_text("agents: {a: Help.}\nteam: {vote: [a], tie: last}")
    assert load(file).name == "last"
    file.write_text("agents: {a: Help.}\nteam: {vote: [a], tie: lost}")
    with pytest.raises(ValueError, match="Did you mean last"):
        load(file)
    assert team_schema()["definitions"]["vote_keys"]["properties"]["tie"] == {
        "description": "`tie` says who wins a tie.",
        "enum": ["first", "last"],
        "default": "first",
    }
