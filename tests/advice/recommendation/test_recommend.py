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
        ({"many_items": True}, "map_reduce"),
        ({"many_items": True, "second_opinion": "vote"}, "map_reduce"),
        ({"many_items": True, "second_opinion": "review"}, "map_reduce"),
        ({"many_items": True, "second_opinion": "debate"}, "map_reduce"),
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


@pytest.mark.parametrize(
    "task",
    [
        "classify these 200 reviews",
        "Translate 1,500 product descriptions into German.",
        "Extract the total from each of these invoices.",
        "Rate the sentiment of our two hundred customer emails.",
        "I have thousands of support tickets. Tag each by topic.",
        "Which of these 80 contracts mention arbitration?",
        "Summarise every file in this folder.",
        "Write a slogan for each of these products.",
        "把这200条评论分类",
        "请翻译以下五十篇新闻",
        "逐条审核这些留言",
        "给几百份简历打分",
    ],
)
def test_one_job_for_many_items_is_read_from_the_task(task):
    found = recommend(task)
    assert found["pattern"] == "map_reduce"
    assert ("条目" if not task.isascii() else "many items") in found["reason"]


@pytest.mark.parametrize(
    "task",
    [
        "What is 200 times 17?",
        "Summarise this article in 200 words.",
        "Summarise the 2023 results.",
        "Summarise this 200-page report.",
        "Classify this review into 12 topics.",
        "Convert 200 dollars to euros.",
        "Write 20 slogans and check them.",
        "If 200 students each pay 5 euros, what is the total?",
        "Review my plan for a shop with 200 customers.",
        "Translate these 2 sentences.",
        "Check every Monday in the office.",
        "用200个字总结这篇文章",
        "把这篇报告总结成10条要点",
        "分析2023年的业绩",
        "200个学生每人交5元，一共多少钱？",
    ],
)
def test_a_number_alone_does_not_make_a_batch(task):
    assert recommend(task)["pattern"] == "single"


def test_the_user_outweighs_the_tasks_words_and_a_model_can_see_more(provider):
    task = "Classify these 200 reviews."
    provider.script({"documents": True})
    assert recommend(task)["pattern"] == "map_reduce"
    assert recommend(task, documents=True)["pattern"] == "research"
    assert recommend(task, documents=False, many_items=False)["pattern"] == "single"
    provider.script({"many_items": True})
    assert recommend("Work through the backlog.")["pattern"] == "map_reduce"
