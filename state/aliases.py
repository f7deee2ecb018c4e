"""Import paths from earlier releases, kept so that programs which use them go on working.

Add a line here when you move a module that the manual shows or that defines a public name.
"""

import sys
from importlib import import_module

# For each package: a module's old name, and where it is now. "" is the package itself.
_MOVED = {
    "advice": {
        "comparing": "evaluation.runner",
        "comparison": "evaluation.comparison",
        "estimating": "estimation.estimator",
        "recommending": "recommendation.recommender",
    },
    "knowledge": {
        "citations": "text.citations",
        "claims": "verify.claims",
        "conflicts": "verify.conflicts",
        "layout": "text.layout",
        "library": "search.library",
        "local_embeddings": "",
        "passages": "search.passages",
        "questions": "text.questions",
        "quoting": "extractive.quoting",
        "report_page": "reports.report_page",
    },
    "nodes": {
        "answer_stream": "agent.streaming",
        "answers": "patterns.voting.answers",
        "brief": "runtime.brief",
        "function": "members.function",
        "graph": "runtime.graph",
        "mcp_server": "tools.mcp_server",
        "member": "",
        "message": "patterns.event_bus.message",
        "person": "members.person",
        "remote": "members.remote",
        "scope": "runtime.member",
        "soundness": "runtime.blueprint",
        "specialist": "patterns.blackboard.specialist",
        "stage": "patterns.stage",
        "team": "builder.team",
        "track_record": "patterns.voting.track_record",
        "worker_report": "runtime.worker_report",
        "workspace": "tools.workspace",
    },
    "runs": {"kept": "manager", "queue": "workers.queue", "run_page": "pages.run_page"},
}


def add_old_paths(package: str) -> None:
    """Make each moved module of `package` importable under its old name too."""
    for old, new in _MOVED[package.removeprefix("rolegraph.")].items():
        module = sys.modules[f"{package}.{old}"] = import_module(f".{new}", package)
        setattr(sys.modules[package], old, module)
