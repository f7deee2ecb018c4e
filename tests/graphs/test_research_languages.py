"""A question that finds nothing because the documents are in another language is told so."""

import pytest

from rolegraph.graphs import report, research
from rolegraph.knowledge import Library
from rolegraph.models import ScriptedModel

from members import codes

ENGLISH = "Refunds at Acme take 7 days, and they are paid to the card that was used."
CHINESE = "退款需要 7 天，款项退回原来的银行卡。"
GERMAN = "Die Erstattung dauert 7 Tage und wird auf die Karte gezahlt, mit der bezahlt wurde."
IN_CHINESE, IN_ENGLISH = "退款需要多久？", "How long do the refunds take?"
GAP = "not in the documents' language"


def told(run):
    assert set(codes(run)) == {"no_evidence"}
    return " ".join(found["message"] for found in run["issues"])


@pytest.mark.parametrize("pattern", [research, report])
@pytest.mark.parametrize(
    ("question", "text", "language"),
    [
        (IN_CHINESE, ENGLISH, "English"),
        (IN_ENGLISH, CHINESE, "Chinese"),
        ("refund policy", CHINESE, "Chinese"),
        (IN_ENGLISH, GERMAN, "German"),
    ],
)
def test_the_message_names_the_documents_language_and_the_cure(pattern, question, text, language):
    message = told(pattern(Library.from_texts({"1": text})).invoke({"task": question}))
    assert GAP in message
    assert f"Ask in {language}, or set a model" in message


def test_embeddings_are_offered_only_while_no_passage_is_found(call):
    team = research(Library.from_texts({"1": ENGLISH}))
    assert "Embeddings" in told(call(team, IN_CHINESE))
    by_a_name = call(team, "Acme 的退款政策对海外客户有什么限制？")
    assert by_a_name["evidence"]
    assert GAP in told(by_a_name) and "Embeddings" not in told(by_a_name)


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("Who painted Guernica?", [ENGLISH]),
        ("谁画了格尔尼卡？", [ENGLISH, CHINESE]),
        ("Urlaubstage", [GERMAN]),
        ("1937?", [CHINESE]),
    ],
)
def test_no_language_is_blamed_where_it_may_be_the_same(question, texts):
    library = Library.from_texts({str(at): text for at, text in enumerate(texts)})
    assert "language" not in told(research(library).invoke({"task": question}))


@pytest.mark.parametrize("pattern", [research, report])
@pytest.mark.parametrize("limit", [{"where": {"tenant": "acme"}}, {"sources": ["1"]}])
@pytest.mark.parametrize("hidden", [CHINESE, GERMAN])
def test_documents_outside_the_limit_make_no_difference(pattern, limit, hidden):
    library = Library([])
    library.add("1", ENGLISH, {"tenant": "acme"})
    alone = told(pattern(library).invoke({"task": IN_CHINESE, **limit}))
    library.add("2", hidden, {"tenant": "other"})
    assert told(pattern(library).invoke({"task": IN_CHINESE, **limit})) == alone
    assert "Ask in English, or" in alone


def test_a_model_is_a_cure(call):
    model = ScriptedModel(
        [{"queries": ["refunds"]}, "退款需要 7 天。[1]", {"approved": True, "comment": ""}]
    )
    run = call(research(Library.from_texts({"1": ENGLISH})), IN_CHINESE, model=model)
    assert (run["status"], run["result"]) == ("success", "退款需要 7 天。[1]")
