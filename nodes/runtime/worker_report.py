"""`WorkerReport`, a ready `output=` class in which a worker can report partial work."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema

from .results import Refusal
from .schemas import TEXT

# Any data is accepted, but strict mode has no free dicts, so agents are asked for pairs.
_PAIRS = {"type": "array", "items": {"type": "object", "properties": {"name": TEXT, "value": TEXT}}}


class WorkerReport(BaseModel):
    """What a worker found, and how far it got."""

    status: Literal["success", "partial", "failed"]
    summary: str
    data: Annotated[Any, WithJsonSchema(_PAIRS)] = None
    confidence: float = Field(default=1, ge=0, le=1)
    missing: list[str] = Field(default_factory=list, description="What could not be found or done.")
    next_step: str = Field(default="", description="What should be done next, if anything.")


def reported_failure(result: Any) -> Refusal | None:
    """Return the reason if the result is a `WorkerReport` that is not a success."""
    is_report = isinstance(result, dict) and result.keys() == WorkerReport.model_fields.keys()
    if not is_report or result["status"] == "success":
        return None
    if result["missing"]:
        missing = "; ".join(map(str, result["missing"]))
        return Refusal("needs_info", f"{result['summary']} Missing: {missing}")
    return Refusal("error" if result["status"] == "failed" else "low_confidence", result["summary"])
