"""The state of an event bus: what waits for whom, what is owed, and what a round adds to it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, cast

from typing_extensions import TypedDict

from ....state import Issue, IssueCode, Outcome, as_text, has_code, issue, issues_of
from .directory import Directory
from .message import ANSWERS, BUS, TASK, USER, LoggedMessage, Message


class Delivery(TypedDict):
    """The outcome of giving one message to one member."""

    round: int
    message: int
    outcome: Outcome


class Bus:
    def __init__(
        self, directory: Directory, log: Sequence[LoggedMessage], handlings: Sequence[Delivery]
    ) -> None:
        self.directory = directory
        self.log = list(log)
        # Branches finish in any order, so the order here is that of the members.
        place = directory.names.index
        self._handlings = sorted(handlings, key=lambda h: (h["round"], place(_member(h))))
        self._handled = {(_member(h), h["message"]): h["outcome"] for h in self._handlings}

    def __getitem__(self, id: int) -> LoggedMessage:
        return self.log[id - 1]

    @property
    def out_of_budget(self) -> bool:
        return has_code(issues_of(self._handled.values()), "budget")

    def next_for(self, name: str) -> LoggedMessage | None:
        """Return the oldest of the member's most urgent messages."""
        waiting = [
            message
            for message in self.log
            if (name, message["id"]) not in self._handled
            and name in self.directory.receivers(message)
        ]
        return max(waiting, key=lambda message: message["priority"], default=None)

    def with_mail(self) -> list[str]:
        return [name for name in self.directory.names if self.next_for(name)]

    def known_to(self, name: str) -> list[LoggedMessage]:
        return [m for m in self.log if m["sender"] == name or (name, m["id"]) in self._handled]

    def request_in_hand(
        self, name: str, handling: LoggedMessage, asker: str | None
    ) -> LoggedMessage | None:
        """Return the open request that led to `handling`, or else the member's latest one."""
        owed = {r["id"]: r for r in self._owed_by(name, handling) if asker in (None, r["sender"])}
        id: int | None = handling["id"]
        while id is not None and id not in owed:
            id = self[id]["reply_to"]
        return owed.get(id or max(owed, default=0))

    def post_task(self, task: Any) -> None:
        # The content is set afterwards, since `Message` refuses a task of images without text.
        self._post(USER, asdict(Message(TASK, topic=TASK, kind="request")) | {"content": task})

    def post_round(self, round: int) -> None:
        """Log what the members sent, and an error for each thing that went wrong."""
        for handling in self._handlings:
            if handling["round"] == round:
                self._post_outcome(self[handling["message"]], handling["outcome"])
        if not self.with_mail() and self._answer() is None:
            self._release_an_asker()

    def ending(self, team_name: str, max_rounds: int) -> tuple[Any, list[Issue]]:
        """Return the result and issues. If nobody answered the user, the latest work is used."""
        issues, answer = self._open_issues(), self._answer()
        work = [m for m in self.log if m["kind"] in ("response", "broadcast")]
        best = answer or (work[-1] if work else None)
        if waiting := self.with_mail():
            if not self.out_of_budget:
                said = f"Messages still waited for {', '.join(waiting)} at max_rounds={max_rounds}."
                issues.append(issue("round_cap", team_name, said))
        elif answer is None and not issues:
            issues.append(issue("empty_reply", team_name, "Nobody sent the user an answer."))
        return best and best["content"], issues

    def _answer(self) -> LoggedMessage | None:
        answers = (m for m in reversed(self.log) if m["to"] == USER and m["kind"] == "response")
        return next(answers, None)

    def _owed_by(self, name: str, handling: LoggedMessage | None = None) -> list[LoggedMessage]:
        answered = {m["reply_to"] for m in self.log if m["sender"] == name and m["kind"] in ANSWERS}
        return [
            message
            for message in self.log
            if message["kind"] == "request"
            and message["id"] not in answered
            and ((name, message["id"]) in self._handled or message is handling)
        ]

    def _post(
        self, sender: str, draft: dict[str, Any], code: IssueCode | None = None
    ) -> LoggedMessage:
        code = code or ("error" if draft["kind"] == "error" else None)
        self.log.append(
            cast(LoggedMessage, {"id": len(self.log) + 1, "sender": sender, **draft, "code": code})
        )
        return self.log[-1]

    def _post_error(self, sender: str, about: LoggedMessage, code: IssueCode, text: str) -> None:
        error = Message(
            text, to=about["sender"], kind="error", reply_to=about["id"], priority=about["priority"]
        )
        self._post(sender, asdict(error), code)

    def _post_outcome(self, handled: LoggedMessage, outcome: Outcome) -> None:
        name = outcome["member"]
        if outcome["result"] is None:
            # The sender of an answer expects nothing back, so the error goes to whoever waits.
            is_answer = handled["kind"] in ANSWERS
            about = self.request_in_hand(name, handled, None) if is_answer else handled
            if about:
                told = " ".join(found["message"] for found in outcome["issues"])
                text = f"{name} did not handle message {handled['id']}. {told}"
                self._post_error(name, about, outcome["issues"][-1]["code"], text)
            return
        for draft in outcome["result"]["messages"]:
            sent = self._post(name, draft)
            if sent["to"] != USER and not self.directory.receivers(sent):
                text = (
                    f"Message {sent['id']} reached nobody at {sent['to'] or sent['topic']!r}. "
                    f"The addresses are: {', '.join(self.directory.addresses_for(name))}."
                )
                self._post_error(BUS, sent, "bad_output", text)

    def _release_an_asker(self) -> None:
        """Break a deadlock on a quiet bus, by telling the latest asker that no answer will come."""
        owed = [(r, name) for name in self.directory.names for r in self._owed_by(name)]
        if owed := [(request, name) for request, name in owed if request["sender"] != USER]:
            request, name = max(owed, key=lambda debt: debt[0]["id"])
            text = f"{name} left request {request['id']} unanswered."
            self._post_error(name, request, "empty_reply", text)

    def _open_issues(self) -> list[Issue]:
        # A failure is closed when that member later handles a message from the same sender.
        failed: dict[tuple[str, str], list[Issue]] = {}
        issues: list[Issue] = []
        for (name, id), outcome in self._handled.items():
            pair = (name, self[id]["sender"])
            if outcome["result"] is None:
                failed.setdefault(pair, []).extend(outcome["issues"])
            else:
                failed.pop(pair, None)
                issues += outcome["issues"]
        issues += [found for failures in failed.values() for found in failures]

        answer = self._answer()
        for message in self.log:
            sender, to, text = message["sender"], message["to"], as_text(message["content"])
            if sender == BUS and to and not self._was_acted_on(message):
                issues.append(issue("bad_output", to, text))
            elif to == USER and message["id"] > (answer["id"] if answer else 0):
                if message["kind"] == "request":
                    issues.append(issue("needs_info", sender, text))
                elif sender not in {name for name, _ in failed}:
                    issues.append(issue(message["code"] or "error", sender, text))
        return issues

    def _was_acted_on(self, error: LoggedMessage) -> bool:
        outcome = self._handled.get((error["to"] or "", error["id"]))
        return bool(outcome and outcome["result"] and outcome["result"]["messages"])


def _member(handling: Delivery) -> str:
    return handling["outcome"]["member"]
