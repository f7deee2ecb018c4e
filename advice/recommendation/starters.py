"""For each pattern that can be recommended: why, and code to start from."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Starter:
    english: str
    chinese: str
    team: str
    around: str = ""
    """The same pattern with `team` as its member."""
    items: str = ""
    """The input's `items`, if the pattern needs some."""

    def reason(self, chinese: bool) -> str:
        return self.chinese if chinese else self.english

    def code(self, task: str, wrapper: "Starter | None") -> str:
        lines = [f"team = {self.team}", *([f"team = {wrapper.around}"] if wrapper else [])]
        factories = sorted({*re.findall(r"^team = ([a-z_]+)\(", "\n".join(lines), re.MULTILINE)})
        imports = [f"from rolegraph.graphs import {', '.join(factories)}"] if factories else []
        uses_library = "Library" in self.team
        imports.append(
            "from rolegraph.knowledge import Library"
            if uses_library
            else "from rolegraph.nodes import Agent"
        )
        given = f'"task": {task!r}'
        if self.items:
            lines.append(f"items = {self.items}")
            given += ', "items": items'
        run = f'run = team.invoke({{{given}}}, context={{"model": "gpt-5-mini"}})'
        return "\n".join([*imports, "", *lines, run, 'print(run["status"], run["result"])', ""])


_EDITOR = 'Agent("editor", "Check it for errors and gaps.")'
_JUDGE = 'Agent("judge", "Pick the best answer.")'
_SCEPTIC = 'Agent("sceptic", "Look for what is wrong with each position.")'

STARTERS = {
    "single": Starter(
        "It is one job and needs no second opinion, so one agent will do. A team would only "
        "cost more.",
        "这是一项单一的任务，也不需要第二意见，一个智能体就够了。用团队只会更贵。",
        'Agent("assistant", "Do the task.")',
    ),
    "research": Starter(
        "The answer rests on your documents, so each sentence should be cited and checked "
        "against them.",
        "答案依据你的文档，因此每一句都应注明出处并加以核对。",
        'research(Library(["."]))  # the folder of your documents',
    ),
    "swarm": Starter(
        "It is a conversation that needs several specialists, who can pass the user among "
        "themselves.",
        "这是一段需要多位专员参与的对话，他们可以相互转交用户。",
        'swarm(\n    Agent("triage", "Pass the user to whoever can help."),\n'
        '    Agent("specialist", "Answer questions in your field."),\n)',
    ),
    "orchestrate": Starter(
        "The steps are not known in advance, so a planner has to work them out for each task.",
        "步骤无法事先确定，需要由规划者针对每个任务来拆分。",
        'orchestrate(Agent("analyst", "Find facts."), Agent("writer", "Write them up."))',
    ),
    "map_reduce": Starter(
        "The same job is done for many items, so each can have a short prompt of its own, and "
        "they can run at once.",
        "要对大量条目做同一件事，因此每个条目可以单独处理，并且同时进行。",
        'map_reduce(\n    Agent("worker", "Do the task for your item alone."),\n'
        "    # Leave this out to get a list with one result for each item.\n"
        '    Agent("reducer", "Combine the results into one answer."),\n)',
        items='["The first item.", "The second item."]',
    ),
    "parallel": Starter(
        "Its parts can run at once and then be combined. For many parts of one kind, use "
        "map_reduce.",
        "各部分可以同时进行，再汇总结果。如果是大量同类的条目，请用 map_reduce。",
        'parallel(\n    Agent("first", "Do the first part."),\n    Agent("second", "Do the '
        'second part."),\n'
        '    combine=Agent("combiner", "Join the parts."),\n)',
    ),
    "pipeline": Starter(
        "The steps are known, and each needs the one before it.",
        "步骤是已知的，并且每一步都依赖上一步。",
        'pipeline(Agent("first", "Do the first step."), Agent("second", "Do the second step."))',
    ),
    "review_loop": Starter(
        "It is one piece of work that should be checked and revised before it goes out.",
        "这是一份需要先审阅、再修改才能交付的成果。",
        f'review_loop(Agent("writer", "Do the task."), {_EDITOR})',
        f"review_loop(team, {_EDITOR})",
    ),
    "vote": Starter(
        "It has one short right answer, on which several tries can be compared.",
        "它有唯一且简短的正确答案，可以多次作答后投票。",
        'vote(Agent("solver", "Solve it."), samples=5)',
        f"vote(team, samples=3, judge={_JUDGE})",
    ),
    "debate": Starter(
        "It is a matter of judgement, on which opposing views should answer each other.",
        "这是一个需要权衡的问题，应让对立的观点相互辩论。",
        f'debate(\n    Agent("advocate", "Argue for the best answer."),\n    {_SCEPTIC},\n  '
        f"  judge={_JUDGE},\n)",
        f"debate(team, {_SCEPTIC}, judge={_JUDGE})",
    ),
}
