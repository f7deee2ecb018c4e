"""Search, answers and claim checks in languages other than English and Chinese."""

import pytest

from rolegraph.graphs import research
from rolegraph.knowledge import Library, LocalEmbeddings, check_claims

# Each language has a sentence on holidays, one on dogs, and a question that inflects the first.
NOTES = {
    "de": (
        "Die Anträge auf Urlaub werden von der Abteilungsleiterin genehmigt.",
        "Hunde sind in der Kantine nicht erlaubt.",
        "Wer muss einen Urlaubsantrag genehmigen?",
    ),
    "es": (
        "Las solicitudes de vacaciones son autorizadas por la directora.",
        "No se admiten perros en el comedor.",
        "¿Quién autoriza una solicitud?",
    ),
    "fr": (
        "Les congés annuels sont approuvés par la directrice.",
        "Les chiens ne sont pas admis dans la cantine.",
        "Qui doit approuver un congé annuel ?",
    ),
    "it": (
        "Le richieste di ferie sono approvate dalla direttrice.",
        "I cani non sono ammessi nella mensa.",
        "Chi approva una richiesta?",
    ),
    "pt": (
        "As solicitações de férias são aprovadas pela diretora.",
        "Os cães não são permitidos no refeitório.",
        "Quem aprova as férias?",
    ),
    "nl": (
        "De aanvragen voor verlof worden door de directeur beoordeeld.",
        "Honden zijn niet welkom in de kantine.",
        "Wie beoordeelt een aanvraag voor verlof?",
    ),
    "ru": (
        "Заявления на отпуск утверждает начальник отдела.",
        "Собаки не допускаются в столовую.",
        "Кем утверждается заявление об отпуске?",
    ),
    "ar": (
        "يراجع المدير طلبات الإجازات السنوية.",
        "لا يسمح بدخول الكلاب إلى المطعم.",
        "من يُراجِع الطلب لإجازة سنوية؟",
    ),
    "hi": (
        "छुट्टियों के आवेदनों को प्रबंधक मंज़ूरी देता है।",
        "कुत्तों को भोजनालय में आने की अनुमति नहीं है।",
        "छुट्टी के आवेदन को कौन मंजूरी देता है?",
    ),
    "th": (
        "ผู้จัดการฝ่ายเป็นผู้อนุมัติคำขอลาพักร้อนของพนักงาน",
        "บริษัทไม่อนุญาตให้นำสุนัขเข้าโรงอาหาร",
        "ใครอนุมัติการลาพักร้อน",
    ),
    "ja": (
        "休暇の申請は部長が承認します。",
        "食堂に犬は入れません。",
        "休暇の申請は誰が承認しますか？",
    ),
    "ko": (
        "휴가 신청은 부장이 승인합니다.",
        "식당에는 개가 들어갈 수 없습니다.",
        "휴가 신청은 누가 승인합니까?",
    ),
}


def answer(question, texts):
    return research(Library.from_texts(texts)).invoke({"task": question})["result"]


def found(query, texts):
    return [passage.source for passage in Library.from_texts(texts).search(query)]


def verdicts(text, source):
    return [claim["verdict"] for claim in check_claims(text, [source])]


@pytest.mark.parametrize("language", NOTES)
def test_a_question_is_answered_from_other_forms_of_its_words(language):
    holidays, dogs, question = NOTES[language]
    assert answer(question, {"a": holidays, "b": dogs}) == f"{holidays} [1]"


@pytest.mark.parametrize("language", NOTES)
def test_a_question_on_another_subject_is_refused(language):
    _, dogs, question = NOTES[language]
    assert answer(question, {"b": dogs}) is None


@pytest.mark.parametrize("language", NOTES)
def test_a_true_quotation_is_supported(language):
    holidays, dogs, _ = NOTES[language]
    assert verdicts(f"{dogs} [1]", f"{holidays}\n\n{dogs}") == ["supported"]


@pytest.mark.parametrize(
    ("language", "query"),
    [("de", "Hund"), ("de", "Abteilung"), ("es", "solicitud"), ("it", "cane"), ("nl", "hond")],
)
def test_one_word_finds_its_other_forms_and_its_compounds(language, query):
    holidays, dogs, _ = NOTES[language]
    assert len(found(query, {"a": holidays, "b": dogs})) == 1


def test_a_list_that_shows_no_language_is_found_by_its_words():
    texts = {"list": "- Kündigungsfristen\n- Probezeiten", "dogs": NOTES["de"][1]}
    assert found("Welche Kündigungsfristen gibt es?", texts) == ["list"]


def test_stop_words_and_stems_of_other_languages_leave_english_alone():
    texts = {"war": "The war ended in the spring.", "cart": "The cart is in the yard."}
    assert found("war memorial", texts) == ["war"]
    assert found("Carter", texts) == []


def test_an_unknown_name_is_not_taken_for_a_form_of_a_word():
    revenue = "Выручка компании выросла на треть."
    texts = {"a": revenue} | {f"note {number}": NOTES["ru"][0] for number in range(20)}
    assert answer("Как выросла выручка производителя-поставщика фирмы?", texts) == f"{revenue} [1]"
    assert answer("Как выросла выручка Зентор-Квилла Бором?", texts) is None


def test_vowel_marks_tell_hindi_words_apart():
    assert found("किला", {"fort": "यह किला पुराना है।", "black": "यह कोट काला है।"}) == ["fort"]
    assert verdicts("वह काला है। [1]", "वह किला है।") != ["supported"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Am 3. Oktober wird das Haus aus dem 19. Jahrhundert für ca. 2 Tage geschlossen.",
        "El Sr. Ruiz trabaja en EE. UU. desde que cerró la fábrica.",
        "Склад на ул. Ленина закрыт, т. е. заказы не принимаются.",
        "डॉ. शर्मा सोमवार को आते हैं।",
        "يعمل د. أحمد في العيادة.",
    ],
)
def test_an_abbreviation_or_an_ordinal_ends_no_sentence(sentence):
    assert verdicts(f"{sentence} [1]", f"{sentence} {sentence}") == ["supported"]


def test_a_thai_paragraph_is_quoted_a_sentence_at_a_time():
    leave = (
        "พนักงานทุกคนมีสิทธิลาพักร้อนปีละ 12 วัน และต้องยื่นคำขอต่อผู้จัดการฝ่ายล่วงหน้าอย่างน้อยหนึ่งสัปดาห์ก่อนวันเริ่มลาพักร้อน"
    )
    others = [
        "โรงอาหารของบริษัทเปิดให้บริการตั้งแต่เช้าจนถึงบ่ายสองโมง "
        "และจำหน่ายอาหารตามสั่งกับเครื่องดื่มในราคาถูกกว่าร้านค้าทั่วไป",
        "ลานจอดรถด้านหลังอาคารสงวนไว้สำหรับลูกค้าเท่านั้น "
        "แต่รถจักรยานยนต์สามารถจอดได้ตลอดเวลาบริเวณประตูทางเข้าด้านทิศเหนือ",
    ]
    result = answer("พนักงานมีสิทธิลาพักร้อนกี่วัน", {"a": f" {leave} ".join(others)})
    assert f"{leave} [1]" in result.splitlines()


@pytest.mark.parametrize(
    ("language", "negation"),
    [("de", "nicht "), ("nl", "niet "), ("ru", "не "), ("ar", "لا "), ("hi", "नहीं "), ("th", "ไม่")],
)
def test_a_dropped_negation_is_flagged(language, negation):
    dogs = NOTES[language][1]
    assert verdicts(f"{dogs.replace(negation, '')} [1]", dogs) == ["unsupported"]


@pytest.mark.parametrize(
    "claim",
    [
        "Der Umsatz von Borom lag im Jahr 2023 bei {} Millionen Dollar.",
        "Los ingresos de Borom fueron de {} millones de dólares en 2023.",
        "Выручка компании Borom в 2023 году составила {} млн долларов.",
    ],
)
def test_a_translated_claim_is_judged_by_its_figures(claim):
    source = "The revenue of Borom was $3.5 million in 2023."
    assert verdicts(claim.format("3,5") + " [1]", source) == ["unverified"]
    assert verdicts(claim.format("5,3") + " [1]", source) == ["unsupported"]


def test_a_german_noun_is_not_taken_for_a_name():
    source = "Der Umsatz von Borom betrug im letzten Jahr 40 Euro."
    assert verdicts("Die Firma Borom hatte einen Erlös von 40 Euro. [1]", source) == ["unverified"]
    assert verdicts(source.replace("Borom", "Zentor") + " [1]", source) == ["unsupported"]


def test_the_local_embeddings_search_across_languages():
    texts = {
        "pets": "Dogs are welcome in the office if they are kept on a lead.",
        "refunds": "We pay the money back within 14 days of a return.",
        "holidays": NOTES["de"][0],
    }
    library = Library.from_texts(texts, embeddings=LocalEmbeddings())
    asked = ["可以带狗来办公室吗？", "Когда мне вернут деньги?", "Who approves my vacation?"]
    assert [library.search(question)[0].source for question in asked] == list(texts)
    assert library.search("木星上的火山") == []
