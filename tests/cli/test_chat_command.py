"""`rolegraph chat`, as a process that reads from a pipe or a terminal."""

import os
import pty
import select
import signal
import subprocess
import time
from threading import Event

import pytest

from rolegraph.runs import Runs

from command import BIN, Command, rolegraph
from provider import Stalls, cooperative, prompt_of, refuses

SALES = {("Acme", 2022): 40, ("Acme", 2023): 55, ("Globex", 2022): 7, ("Globex", 2023): 9}
FIRST = "What was Acme's revenue in 2023?"


@pytest.fixture
def reports(tmp_path):
    folder = tmp_path / "annual reports"
    folder.mkdir()
    for (name, year), sales in SALES.items():
        text = f"# {name} annual report {year}\n\nRevenue in {year} was ${sales} million.\n\n"
        (folder / f"{name}_{year}.md").write_text(f"{text}## People\n\nHeadcount was {sales}1.\n")
    return folder


def chat(reports, *lines, flags=(), **options):
    return rolegraph("chat", reports, *flags, input="\n".join(lines) + "\n", **options)


def answers_in(done):
    return [line for line in done.stdout.splitlines() if line.endswith("]")]


def writes(request):
    if "response_format" in request:
        return cooperative(request)
    year, sales = (2022, 40) if "year before" in prompt_of(request) else (2023, 55)
    return f"Revenue in {year} was ${sales} million. [1]"


def test_with_no_model_a_follow_up_changes_the_year_the_name_or_the_topic(reports):
    asked = ["and the year before?", "What about Globex?", "2023?", "And headcount?"]
    done = chat(reports, FIRST, *asked)
    facts = ["$55 million", "$40 million", "$7 million", "$9 million", "was 91"]
    assert [fact in said for fact, said in zip(facts, answers_in(done), strict=True)] == [True] * 5
    assert "Taken as: What was Acme's revenue in 2022?" in done.stderr
    assert "cannot calculate" in done.stderr
    assert (done.returncode, "\x1b" in done.stdout) == (0, False)


def test_a_chinese_follow_up_changes_the_year(tmp_path):
    for year, sales in ((2022, 40), (2023, 55)):
        text = f"# {year}年年度报告\n\n{year}年营业收入为{sales}亿元。\n"
        (tmp_path / f"{year}年报.md").write_text(text, "utf-8")
    done = chat(tmp_path, "2023年的营业收入是多少？", "前一年呢？")
    assert "40亿元" in answers_in(done)[-1]


def test_a_follow_up_to_a_question_with_no_answer_follows_from_that_one(reports):
    done = chat(reports, FIRST, "What was Initech's revenue in 2023?", "and the year before?")
    assert len(answers_in(done)) == 1
    assert done.stderr.count("No document is about Initech") == 2


def test_a_thread_goes_on_in_another_process_and_new_starts_afresh(reports, provider):
    provider.script(writes)
    first = chat(reports, FIRST)
    thread = first.stderr.split("--thread ")[1].strip()
    second = chat(reports, "and the year before?", "/new", "Revenue?", flags=["--thread", thread])
    assert answers_in(second)[0].startswith("Revenue in 2022 was $40 million.")
    assert "cannot calculate" not in second.stderr
    assert [turn["status"] for turn in Runs().turns(thread)] == ["success"] * 2
    assert FIRST in next(prompt_of(r) for r in provider.requests if "year before" in prompt_of(r))
    assert FIRST not in prompt_of(provider.requests[-1])
    # In the next turn, the earlier answer's numbers would stand for other passages.
    said = [m["content"] for r in provider.requests for m in r["messages"]]
    assert "Revenue in 2023 was $55 million." in said


def test_a_question_that_a_fault_cut_short_is_answered_first(reports, provider):
    provider.script(cooperative, refuses(401, "Incorrect API key provided."))
    failed = chat(reports, FIRST, "Never read.", flags=["--thread", "mine"])
    assert (failed.returncode, "--thread mine" in failed.stderr) == (1, True)
    provider.script(writes)
    provider.requests.clear()
    assert "$55 million" in chat(reports, flags=["--thread", "mine"]).stdout
    assert "You plan searches" not in str(provider.requests)


def test_ctrl_c_gives_up_one_question_and_the_chat_goes_on(reports, provider):
    provider.script(Stalls(), writes)
    read, write = os.pipe()
    with Command("chat", reports, "--thread", "mine", stdin=read) as command:
        os.write(write, f"Anything?\n{FIRST}\n/quit\n".encode())
        while not provider.requests:
            time.sleep(0.02)
        command.send_signal(signal.SIGINT)
        done = command.finish()
    assert (done.returncode, len(answers_in(done))) == (0, 1)
    assert [turn["status"] for turn in Runs().turns("mine")] == ["cancelled", "success"]


def test_commands_show_a_passage_and_write_a_page_and_mistakes_end_nothing(reports, tmp_path):
    (tmp_path / "taken.html").write_text("Mine.")
    pages = ["/page a.txt", "/page taken.html", "/page my answer.html"]
    done = chat(reports, "/source 1", FIRST, "/source 99", "/source 1", *pages, "/x", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("Error: ")) == (0, 4)
    assert "# Acme annual report 2023" in done.stdout
    assert "/source N" in done.stderr
    assert "55 million" in (tmp_path / "my answer.html").read_text("utf-8")
    assert (tmp_path / "taken.html").read_text() == "Mine."


class Terminal:
    def __init__(self, *words):
        self._ours, theirs = pty.openpty()
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        environment = os.environ | {"TERM": "xterm-256color"}
        self.process = subprocess.Popen([BIN / "rolegraph", *words], env=environment, **streams)
        os.close(theirs)
        self.shown, self._read = b"", 0

    def type(self, line):
        os.write(self._ours, line.encode())

    def wait_for(self, text):
        while text.encode() not in self.shown[self._read :]:
            assert select.select([self._ours], [], [], 60)[0], self.shown
            self.shown += os.read(self._ours, 65536)
        self._read = self.shown.index(text.encode(), self._read)


def test_at_a_terminal_the_draft_shows_and_then_citations_are_links(reports, provider):
    terminal_saw_draft = Event()

    def reply(request):
        if "response_format" not in request:
            return "Initech has sold some 3 units. [1]\x1b]8;;\x07"
        if "has sold some" in prompt_of(request):
            terminal_saw_draft.wait(60)
        return cooperative(request)

    provider.script(reply)
    terminal = Terminal("chat", reports)
    try:
        terminal.wait_for("> ")
        (reports / "Initech #1.md").write_text("# Initech\n\nInitech sold 3 units.\n")
        terminal.type("How many units did Initech sell?\n")
        terminal.wait_for("Draft, not yet checked")
        terminal_saw_draft.set()
        terminal.wait_for("Usage:")
        terminal.wait_for("> ")
        terminal.type("\x04")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
    uri = (reports / "Initech #1.md").as_uri()
    assert terminal.shown.count(f";{uri}\x1b\\".encode()) == 2
    assert b"\x1b]8;;\x07" not in terminal.shown
