"""The answer page, in a real browser."""

import pytest
from playwright.sync_api import expect

from rolegraph.graphs import answer_html, research
from rolegraph.knowledge import Library, check_claims

STATEMENT = """Statement of income (in millions)

|  | 2023 | 2022 |
| --- | --- | --- |
| Revenue | $5,200 | $4,000 |
| Cost of sales | 3,100 | 2,450 |
| Marketing | 640 | 640 |
| Research | 640 | 515 |
| Net income | 780 | 395 |"""
STORES = (
    "Acme was founded in Leeds. It runs 212 stores in the north of England. "
    "Members may return unused goods without a receipt."
)
HOSTILE = (
    '<script>document.title="owned"</script> <img src=x> ![a](x) [b](x) </aside> & "2*3*4" `<i>`'
)


def cited(text, *passages, **more):
    evidence = [
        {"source": f"notes-{number}.md", "location": "", "text": one}
        if isinstance(one, str)
        else one
        for number, one in enumerate(passages, 1)
    ]
    return {"result": text, "evidence": evidence, "claims": check_claims(text, evidence), **more}


@pytest.fixture
def show(opened, tmp_path):
    def show(output, **options):
        (tmp_path / "page.html").write_text(answer_html(output, **options), "utf-8")
        return opened(tmp_path / "page.html")

    return show


def panel_of(page, sentence, button=".citation"):
    page.keyboard.press("Escape")
    page.locator(".prose :is(.sentence, tr)", has_text=sentence).locator(button).first.click()
    return page.get_by_role("dialog")


def marked_cells(panel):
    """Give the row's label and the column's head of each marked cell."""
    return panel.locator("td:has(mark)").evaluate_all(
        """cells => cells.map(cell => [cell.parentNode, cell.closest("table").rows[0]]
            .map((row, at) => row.cells[at && cell.cellIndex].innerText).join(" "))"""
    )


def test_each_sentence_opens_its_own_cell_though_others_have_the_same_digits(show):
    text = (
        "Research cost $640 million in 2023. [1] Marketing cost $640 million in 2022. [1] "
        "Revenue was $5.2 billion in 2023. [1]"
    )
    page = show(cited(text, STATEMENT))
    assert marked_cells(panel_of(page, "Research cost")) == ["Research 2023"]
    assert marked_cells(panel_of(page, "Marketing cost")) == ["Marketing 2022"]
    panel = panel_of(page, "Revenue was")
    assert marked_cells(panel) == ["Revenue 2023"]
    expect(panel.locator(".figures")).to_contain_text("Revenue · 2023 · written as $5,200")


def test_a_column_is_chosen_by_its_name(show):
    table = "|  | Total | Level 1 | Level 2 |\n| --- | --- | --- | --- |\n"
    table += "| Total bonds | 714 | — | 714 |\n| Cash | 52 | 52 | — |"
    page = show(cited("Total bonds at Level 2 were 714. [1]", table))
    assert marked_cells(panel_of(page, "Total bonds")) == ["Total bonds Level 2"]


def test_a_highlight_keeps_a_figures_sign_and_no_other_mark(show):
    table = (
        "| Item | 2023 |\n| --- | --- |\n| Loss | -4,648 |\n| Tax | $(962) |\n| Margin | (3.2)% |"
    )
    text = (
        "The loss was -4,648, tax paid was $962 and the margin was -3.2%. [1] "
        "Stores opened in 15-25 towns, 12 of them new. [2]"
    )
    page = show(cited(text, table, "Stores opened in 15-25 towns (12 new)."))
    panel = panel_of(page, "The loss")
    expect(panel.locator("mark")).to_have_text(["-4,648", "$(962)", "(3.2)%"])
    expect(panel.locator(".figures b")).to_have_text(["−4,648", "$962", "−3.2%"])
    expect(panel_of(page, "Stores opened").locator("mark")).to_have_text(["15", "25", "12"])


def test_words_are_highlighted_for_a_quotation_a_figure_and_a_paraphrase(show):
    text = (
        "Acme was founded in Leeds. [1] Acme has 212 stores. [1] "
        "Unused goods can be returned by members. [1]"
    )
    page = show(cited(text, STORES))
    expect(panel_of(page, "founded").locator("mark")).to_have_text(["Acme was founded in Leeds."])
    expect(panel_of(page, "Acme has").locator("mark")).to_have_text(["212"])
    marks = panel_of(page, "Unused goods").locator("mark")
    expect(marks).to_have_text(["Members may return unused goods"])


def test_each_citation_of_a_sentence_opens_its_own_passage(show):
    text = "Acme runs 212 stores and had revenue of $5,200 million in 2023. [1][2]"
    page = show(cited(text, STORES, STATEMENT))
    page.get_by_role("button", name="[2]", exact=True).click()
    expect(page.get_by_role("dialog").locator("mark")).to_have_text(["$5,200"])
    expect(panel_of(page, "Acme runs", "button.mark").locator("mark")).to_have_text(
        ["212", "$5,200"]
    )


def test_every_sentence_says_in_words_how_it_was_checked(show):
    text = (
        "Here is the year:\n\nAcme was founded in Leeds. [1] Net income was $780 million. [2] "
        "Revenue rose by $1,200 million. [2] Unused goods can be returned by members. [1] "
        "Members need no receipt to return goods. [1] Acme runs stores in England. [1] "
        "It runs 250 stores. [1]"
    )
    output = cited(text, STORES, STATEMENT)
    output["claims"][4] |= {"verdict": "unverified", "vouched_by": "reviewer"}
    output["claims"][5] |= {"vouched_by": "entailment"}
    page = show(output)
    expect(page.locator(".sentence .mark")).to_have_text(
        [
            *("○", "✓", "✓ figures", "✓ arithmetic", "≈ unconfirmed"),
            *("✓ reviewer", "✓ model", "✕ unsupported"),
        ]
    )
    expect(page.get_by_role("button", name="word for word")).to_have_count(1)
    expect(page.locator(".tally")).to_contain_text("Sentences checked: 7. Unsupported: 1.")


def test_a_wrong_figure_opens_the_one_that_the_source_has(show):
    page = show(cited("Net income was $870 million in 2023. [1]", STATEMENT))
    page.locator(".issues").get_by_role("button").click()
    panel = page.get_by_role("dialog")
    assert marked_cells(panel) == ["Net income 2023"]
    expect(panel).to_contain_text("not found in the cited passages")
    expect(panel).not_to_contain_text("what this sentence rests on")
    assert panel.locator("mark").evaluate("m => getComputedStyle(m).outlineStyle") == "dashed"


def test_a_calculation_shows_each_step_down_to_the_cells(show):
    text = (
        "Gross profit in 2023 = $5,200 million - $3,100 million = $2,100 million [1]\n\n"
        "Acme runs 212 stores. [2]\n\n"
        r"\[ \text{Profit per store} = \frac{\$2,100 \text{ million}}{212} \approx 9.9 \]"
    )
    page = show(cited(text, STATEMENT, STORES))
    panel = panel_of(page, "Profit per store", "button.mark")
    expect(panel.locator(".figures b")).to_have_text(
        ["9.9", "$2,100 million", "$5,200 million", "$3,100 million", "212"]
    )
    expect(panel.locator("li.stated")).to_contain_text(
        ["Revenue · 2023 [1] notes-1.md", "Cost of sales · 2023 [1]", "212 stores"]
    )
    expect(panel.locator("mark")).to_have_text(["$5,200", "3,100", "212"])
    expect(page.locator(".calculations > ul")).to_have_count(1)
    assert "\\" not in page.locator("article").inner_text()


def test_a_calculation_that_only_the_reason_writes_out_is_traced(show):
    claim = {"claim": "Acme kept 15%.", "cites": [1], "verdict": "unverified"}
    claim["reason"] = "Its figures follow from [1]: 780 / $5,200."
    output = cited("Acme kept 15%. [1]", STATEMENT, mode="checked") | {"claims": [claim]}
    page = show(output, question="draft.md")
    expect(page.locator("header").first).to_contain_text("Checked draft")
    assert marked_cells(panel_of(page, "Acme kept")) == ["Revenue 2023", "Net income 2023"]


def test_a_figure_that_is_not_found_again_earns_no_tick_and_contradicts_no_verdict(show):
    text = "Revenue was $5,200 million, or 7 a head."
    claim = {"claim": text, "cites": [1], "verdict": "unverified", "reason": "Our rule passed it."}
    page = show(cited(f"{text} [1]", STATEMENT) | {"claims": [claim]})
    expect(page.locator(".sentence .mark")).to_have_text(["≈ unconfirmed"])
    panel = panel_of(page, "Revenue was")
    expect(panel).to_contain_text("Our rule passed it.")
    expect(panel).not_to_contain_text("not found")


def test_a_long_table_opens_at_its_row_and_can_be_seen_whole(show):
    rows = "\n".join(f"| Shop {chr(65 + n) * 3} | {1000 + n} | {3000 + n} |" for n in range(25))
    table = f"Sales by shop\n\n| Shop | North | South |\n| --- | --- | --- |\n{rows}"
    panel = panel_of(show(cited("Shop UUU sold 3020 in the South. [1]", table)), "Shop UUU")
    expect(panel.locator("mark")).to_be_in_viewport()
    expect(panel).to_contain_text("Sales by shop")
    expect(panel.get_by_text("Shop CCC")).to_have_count(0)
    panel.get_by_role("button", name="Whole passage").click()
    expect(panel.page.get_by_role("dialog", name="Whole passage").locator("tr")).to_have_count(26)


def test_by_keyboard(show):
    page = show(cited("Acme was founded in Leeds. [1] Acme has 212 stores. [1]", STORES))
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    panel = page.get_by_role("dialog")
    expect(panel).to_be_focused()
    expect(panel.locator("mark")).to_have_text("212")
    page.keyboard.press("Tab")
    expect(panel.get_by_role("button", name="Close")).to_be_focused()
    page.keyboard.press("Enter")
    expect(panel).to_have_count(0)
    expect(page.locator(".citation").nth(1)).to_be_focused()


def test_on_a_phone_nothing_runs_off_the_side_and_a_mark_stays_with_its_sentence(show):
    years = range(2023, 2013, -1)
    wide = f"| Item | {' | '.join(map(str, years))} |\n|{' --- |' * 11}\n"
    for label, end in (("Sales", 111), ("Costs", 222)):
        wide += f"| {label} | {' | '.join(f'{year % 100},{end}' for year in years)} |\n"
    text = " ".join(f"{'Very ' * n}good sales were 14,111 in 2014. [1]" for n in range(12))
    page = show(cited(f"{text}\n\n{wide}\n\n{'x' * 300} {'[1]' * 20}", wide), question="y" * 200)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    gaps = (
        page.locator("p")
        .filter(has_text="good sales")
        .locator(".sentence")
        .evaluate_all(
            """all => all.map(s => s.querySelector(".mark").getBoundingClientRect().top
            - [...s.firstChild.getClientRects()].at(-1).top)"""
        )
    )
    assert len(gaps) > 11 and max(gaps) < 10
    expect(panel_of(page, "Very Very good").locator("td mark")).to_be_in_viewport(ratio=1)


def test_in_print_the_cited_passages_follow_in_dark_ink(show):
    page = show(cited("Net income was $780 million in 2023. [2]", STORES, STATEMENT))
    ink = "getComputedStyle(document.body).color"
    by_day = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != by_day
    expect(page.locator("mark:visible")).to_have_count(0)
    page.emulate_media(media="print")
    assert page.evaluate(ink) == by_day
    expect(page.locator("mark:visible")).to_have_text(["780"])
    expect(page.get_by_text("Leeds")).to_have_count(0)


def test_in_chinese(show):
    table = "单位：万元\n\n| 项目 | 2023 年 | 2022 年 |\n| --- | --- | --- |\n"
    table += "| 营业收入 | 5,200 | 4,000 |\n| 净利润 | 780 | 395 |"
    passage = {"source": "年报.docx", "location": "page 3", "text": table}
    text = "**收入：**2023 年营业收入为 5,200 万元。[1]全体董事都出席了会议。[2]"
    page = show(cited(text, passage, "公司位于沈阳。所有董事均已出席了本次会议。"))
    assert page.locator("html").get_attribute("lang") == "zh"
    expect(page.locator(".prose strong")).to_have_text("收入：")
    panel = panel_of(page, "营业收入")
    assert marked_cells(panel) == ["营业收入 2023 年"]
    expect(panel).to_contain_text("第 3 页")
    expect(panel.get_by_role("button", name="关闭")).to_be_visible()
    expect(panel_of(page, "全体董事").locator("mark")).to_have_text(["董事", "出席", "会议"])


def test_text_stays_text_everywhere(show):
    table = f"| {HOSTILE} | Price |\n| --- | --- |\n| {HOSTILE} | 12 |\n| Tea | 3 |"
    passage = {"source": HOSTILE, "location": HOSTILE, "text": f"{HOSTILE}\n\n{table}"}
    output = cited(f"# {HOSTILE}\n\nIt costs 12, {HOSTILE}. [1]\n\n{table}", passage)
    passage["text"] += "\n\nHalf a character: \ud800."
    for claim in output["claims"]:
        claim |= {"verdict": "unsupported", "reason": HOSTILE}
    page = show(output | {"issues": [{"message": HOSTILE}]}, question=HOSTILE)
    assert (page.title(), page.locator("script, img, i, em, a").count()) == (HOSTILE, 0)
    assert HOSTILE.replace("`", "") in panel_of(page, "It costs").locator(".passage").inner_text()


def test_only_a_web_address_is_a_link(show):
    urls = ['https://example.com/a?b="c"', "javascript:alert(1)", "file:///etc/hosts", "//x.y", 7]
    passages = [{"source": "web", "text": STORES, "metadata": {"url": url}} for url in urls]
    passages.append({"source": "http://example.org/stores", "text": STORES})
    page = show(cited("Acme has 212 stores. [1-6]", *passages))
    links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert set(links) == {urls[0], "http://example.org/stores"}


def test_with_no_answer_the_closest_passages_are_shown_as_no_more_than_that(show):
    question = "Which astronaut audits Acme's spaceships on Mars?"
    run = research(Library.from_texts({"Stores": STORES})).invoke({"task": question})
    page = show(run, question=question)
    expect(page.locator("article")).to_contain_text(["No answer was found."])
    expect(page.get_by_text("founded in Leeds")).to_be_visible()
    expect(page.locator(".issues")).to_contain_text(run["issues"][0]["message"])


def test_claims_that_are_not_in_the_result_are_listed(show):
    page = show(cited("Acme has 212 stores. [1]", STORES) | {"result": {"stores": 212}})
    expect(page.locator("pre")).to_have_text('{"stores": 212}')
    expect(panel_of(page, "Acme has").locator("mark")).to_have_text(["212"])


def test_a_quoted_table_is_a_table_with_a_mark_on_each_row(show):
    run = research(Library.from_texts({"Acme": STATEMENT})).invoke({"task": "Net income in 2023?"})
    page = show(run)
    expect(page.locator(".prose th").last).to_have_text("2022")
    expect(panel_of(page, "Net income").locator("mark")).to_have_text(["Net income", "780", "395"])


@pytest.mark.parametrize(
    ("output", "options", "error", "words"),
    [
        ("text", {}, TypeError, "a run's output"),
        ({"result": "Hello."}, {}, ValueError, "evidence"),
        ({"evidence": ["a"], "claims": []}, {}, ValueError, "source, text"),
        (cited("A. [1]", "A."), {"question": 3}, TypeError, "question"),
        (cited("A. [1]", "A."), {"max_pictures": -1}, ValueError, "max_pictures"),
    ],
)
def test_mistakes(output, options, error, words):
    with pytest.raises(error, match=words):
        answer_html(output, **options)
