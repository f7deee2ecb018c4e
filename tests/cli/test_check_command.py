"""`rolegraph check`, as a real process."""

import json
import re

import docx
import pytest

from command import rolegraph
from provider import prompt_of, refuses

REPORT = """\
# Acme annual report 2023

Our largest customer, Globex, accounted for 21% of our net sales. We make anvils.

Results were as follows (in millions):

| | 2023 | 2022 |
| --- | --- | --- |
| Net sales | $46,298 | $51,761 |
| Net earnings | 1,419 | 2,454 |
"""
SOUND = "# Acme in 2023\n\nRevenue fell 11% to $46.3 billion.\n"
PROVED = "\nNet income was $1.9 billion.\n"
SUSPECTED = "\nUmbrella is the largest customer, with 21% of sales.\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "report.md").write_text(REPORT)
    return tmp_path


def check(folder, draft, *flags, name="draft.md"):
    (folder / name).write_text(draft)
    return rolegraph("check", name, "docs", *flags, cwd=folder)


def test_a_sound_draft_exits_with_0(folder):
    done = check(folder, SOUND)
    assert (done.returncode, done.stdout) == (0, "Claims: 1 with no fault found.\n")


def test_a_fault_is_shown_with_its_place_and_what_the_documents_say(folder):
    done = check(folder, SOUND + PROVED)
    assert done.returncode == 3
    for shown in ("draft.md, line 5: unsupported", "$1.9 billion", "1,419", "report.md, line"):
        assert shown in done.stdout


def test_json_from_standard_input(folder):
    done = rolegraph("check", "-", "docs", "--json", cwd=folder, input=SOUND + PROVED)
    output = json.loads(done.stdout)
    assert (done.returncode, output["status"], output["mode"]) == (3, "partial", "checked")
    assert [found["code"] for found in output["issues"]] == ["unsupported_claim"]
    assert output["locations"] == ["line 3", "line 5"]
    assert "$46,298" in output["evidence"][output["claims"][0]["cites"][0] - 1]["text"]


def test_a_word_file(folder):
    document = docx.Document()
    document.add_heading("Acme in 2023")
    document.add_paragraph("Revenue was $46.3 billion.").add_run("1").font.superscript = True
    document.add_paragraph("Net income was $2.45 billion.")
    document.save(folder / "draft.docx")
    output = json.loads(rolegraph("check", "draft.docx", "docs", "--json", cwd=folder).stdout)
    assert [claim["verdict"] for claim in output["claims"]] == ["unverified", "unsupported"]
    assert output["locations"] == ["paragraph 1", "paragraph 2"]


def test_neither_the_draft_nor_its_page_is_evidence(folder):
    for flags in (["-o", "docs/page.html"], []):
        done = check(folder, PROVED, "--json", *flags, name="docs/draft.md")
        assert done.returncode == 3
        assert {one["source"] for one in json.loads(done.stdout)["evidence"]} == {"docs/report.md"}
    assert "1,419" in (folder / "docs" / "page.html").read_text()


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["none.md", "docs"], 1, "no file none.md"),
        (["docs", "draft.md"], 2, "is a folder"),
        (["draft.md", "draft.md"], 1, "other than the draft"),
        (["draft.xyz", "docs"], 1, "unsupported format"),
        (["-", "docs"], 1, "empty"),
        (["long.md", "docs"], 1, "200,000"),
        (["draft.md", "docs", "-o", "page.pdf"], 2, ".html"),
    ],
)
def test_bad_input(folder, words, code, said):
    for name, text in (("draft.md", SOUND), ("draft.xyz", SOUND), ("long.md", "word " * 50_000)):
        (folder / name).write_text(text)
    done = rolegraph("check", *words, cwd=folder)
    assert (done.returncode, done.stdout) == (code, "")
    assert said in done.stderr


def ruling(supported):
    def reply(request):
        numbers = re.findall(r"Claim (\d+):", prompt_of(request).rpartition("Draft")[2])
        claims = [{"claim": int(n), "reason": "Read it.", "supported": supported} for n in numbers]
        return json.dumps({"claims": claims, "comment": "", "approved": supported, "search": []})

    return reply


def reviewed(folder, draft, *flags):
    done = check(folder, draft, "--json", "--model", "llama3", *flags)
    return done.returncode, json.loads(done.stdout)


def test_a_model_settles_a_suspicion_but_not_a_proof(folder, provider):
    provider.script(ruling(True))
    code, output = reviewed(folder, SOUND + PROVED + SUSPECTED)
    assert [claim["vouched_by"] for claim in output["claims"]] == ["reviewer", None, "reviewer"]
    assert (code, len(output["issues"]), output["usage"]["calls"]) == (3, 1, 1)
    assert "Globex" in prompt_of(provider.requests[0])


def test_a_model_can_reject_what_code_passed(folder, provider):
    provider.script(ruling(False))
    code, output = reviewed(folder, SOUND)
    assert (code, output["claims"][0]["reason"]) == (3, "The reviewer found: Read it.")


def judging(**ruling):
    return {"claims": [{"claim": 1, "reason": "Read it.", **ruling}], "approved": False}


def test_a_model_may_search_once_and_its_passages_are_cited(folder, provider):
    (folder / "docs" / "history.md").write_text("The firm was started by Wanda Quist.")

    def cites_history(request):
        (number,) = re.findall(r"\[(\d+)\] .*history.md", prompt_of(request))
        return json.dumps(judging(supported=True, cites=[int(number), 99]))

    provider.script(judging(supported=False, cites=[], search=["Quist"]), cites_history)
    code, output = reviewed(folder, SOUND)
    (number,) = output["claims"][0]["cites"]
    assert "Quist" not in prompt_of(provider.requests[0])
    assert (code, "Quist" in output["evidence"][number - 1]["text"]) == (0, True)
    assert output["result"].strip().endswith(f"[{number}]")


def test_a_model_that_keeps_asking_for_more_is_asked_twice(folder, provider):
    provider.script(judging(supported=False, cites=[], search=["sales"]))
    code, output = reviewed(folder, SOUND)
    assert (code, output["usage"]["calls"]) == (3, 2)


@pytest.mark.parametrize(
    ("draft", "exits"), [("Anvils suit our dull, grey, joyless age.", 0), (SUSPECTED, 3)]
)
def test_approval_with_no_passage_clears_only_a_claim_with_no_figure(
    folder, provider, draft, exits
):
    provider.script(judging(supported=True, cites=[]))
    code, output = reviewed(folder, draft)
    assert (code, output["claims"][0]["vouched_by"]) == (exits, None)


def test_a_bare_approval_clears_no_suspicion(folder, provider):
    provider.script({"claims": [], "comment": "", "approved": True, "search": []})
    code, output = reviewed(folder, SOUND + SUSPECTED)
    assert (code, [claim["vouched_by"] for claim in output["claims"]]) == (3, ["reviewer", None])


def test_claims_beyond_the_budget_keep_the_verdict_of_code(folder, provider):
    provider.script(ruling(True))
    code, output = reviewed(folder, SOUND + SOUND.partition("\n")[2] * 19, "--max-calls", "1")
    vouched = [claim["vouched_by"] for claim in output["claims"]]
    assert (code, len(provider.requests), set(vouched)) == (0, 1, {"reviewer", None})
    assert "budget" in [found["code"] for found in output["issues"]]


def test_a_refused_key_is_an_error(folder, provider):
    provider.script(refuses(401, "No."))
    done = check(folder, SOUND, "--model", "llama3")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Traceback" not in done.stderr
