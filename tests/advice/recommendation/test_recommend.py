import pytest

from rolegraph.advice import recommend

from provider import cooperative


@pytest.mark.parametrize(
    ("answers", "pattern"),
    [
        ({"steps": "one"}, "single"),
        ({"conversation": True}, "single"),
        ({"conversation": True, "steps": "unknown"}, "swarm"),
        ({"documents": True, "second_opinion": True}, "research"),
        ({"steps": "known"}, "pipeline"),
        ({"steps": "known", "second_opinion": "debate"}, "pipeline"),
        ({"side_by_side": True, "second_opinion": "vote"}, "parallel"),
        ({"steps": "unknown", "second_opinion": True}, "orchestrate"),
        ({"second_opinion": True}, "review_loop"),
        ({"second_opinion": "vote"}, "vote"),
        ({"second_opinion": "debate"}, "debate"),
    ],
)
def test_the_answers_decide_and_the_code_runs(provider, monkeypatch, tmp_path, answers, pattern):
    monkeypatch.delenv("ROLEGRAPH_MODEL")
    found = recommend('The "refund"\npolicy\'s gist', **answers)
    assert (found["pattern"], provider.requests) == (pattern, [])
    provider.script(cooperative)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "refunds.md").write_text("A refund takes 7 days.")
    monkeypatch.chdir(tmp_path / "notes")
    exec(found["code"], names := {})
    assert names["run"]["result"] is not None


def test_a_model_answers_what_the_user_leaves_out(provider):
    provider.script({"documents": True, "steps": "known"})
    assert recommend("Summarise our handbook.")["pattern"] == "research"
    found = recommend("先翻译，再校对。", documents=False)
    assert (found["pattern"], found["assumed"]) == ("pipeline", [])
    assert "步骤" in found["reason"]
    provider.script("")
    with pytest.raises(ValueError, match="yourself"):
        recommend("Go.")


def test_with_no_model_and_no_answers_it_says_that_it_knows_nothing():
    found = recommend("Go.")
    assert (found["pattern"], len(found["assumed"])) == ("single", 5)
    assert "no question was answered" in found["reason"]
    for bad in ({"steps": "many"}, {"speed": True}):
        with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
            recommend("Go.", **bad)
