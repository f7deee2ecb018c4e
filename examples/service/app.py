"""An assistant for several tenants. Start it from this folder with `uvicorn app:app`."""

import json
import os
import re
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Depends, FastAPI, HTTPException, Request, Response, UploadFile
from fastapi.responses import JSONResponse
from fastapi.security import APIKeyHeader

from rolegraph.graphs import guard, research, router
from rolegraph.knowledge import Library, limited_to
from rolegraph.nodes import Agent, StepContext, Tool
from rolegraph.runs import RunError, RunNotFound, Runs, add_upload, for_client, sse_response

TENANTS = json.loads(os.environ.get("SERVICE_KEYS", '{"acme-key": "acme", "globex-key": "globex"}'))
DATA = Path(os.environ.get("SERVICE_DATA", "data"))
UPLOADS = DATA / "uploads"
UPLOADS.mkdir(parents=True, exist_ok=True)

runs = Runs(os.environ.get("ROLEGRAPH_STORE") or DATA / "runs.sqlite")
library = Library(UPLOADS, metadata=lambda path: {"tenant": path.parent.name}, require_limit=True)


def refund(order: str, amount: float, step: StepContext) -> str:
    """Refund an order."""
    with (DATA / "refunds.jsonl").open("a") as ledger:
        print(json.dumps({**step.deps, "order": order, "amount": amount}), file=ledger)
    return f"Order {order} is refunded."


def hide_card_numbers(text: str) -> str:
    return re.sub(r"\b(?:\d[ -]?){12,18}\d\b", "(a card number)", text)


clerk = Agent(
    "refunds",
    "Refund orders that the user asks you to refund.",
    tools=[Tool(refund, needs_approval=True, repeatable=False)],
)
documents = research(library, name="documents")
assistant = guard(router(documents, clerk, fallback=documents), before=hide_card_numbers)

app = FastAPI(title="Assistant")


def tenant_of(key: Annotated[str, Depends(APIKeyHeader(name="X-API-Key"))]) -> str:
    if key not in TENANTS:
        raise HTTPException(401, "Unknown API key.")
    return TENANTS[key]


Tenant = Annotated[str, Depends(tenant_of)]


def as_tenant(tenant: str) -> dict[str, Any]:
    limit = {"where": {"tenant": tenant}}
    return {"owner": tenant, "context": {"document_limit": limit, "deps": {"tenant": tenant}}}


@app.post("/documents", status_code=201)
def upload(file: UploadFile, tenant: Tenant) -> dict[str, str]:
    with limited_to(where={"tenant": tenant}):
        return {"name": add_upload(library, UPLOADS / tenant, file.filename, file.file)}


@app.post("/threads/{thread}/turns")
async def say(thread: str, text: Annotated[str, Body(embed=True)], tenant: Tenant) -> Response:
    return sse_response(runs.astream(assistant, {"task": text}, thread=thread, **as_tenant(tenant)))


@app.get("/threads/{thread}/turns")
def turns(thread: str, tenant: Tenant) -> list[dict[str, Any]]:
    return [for_client(turn) for turn in runs.turns(thread, owner=tenant)]


@app.delete("/threads/{thread}", status_code=204)
def forget(thread: str, tenant: Tenant) -> None:
    runs.delete_thread(thread, owner=tenant)


@app.post("/runs/{id}/resume")
async def resume(
    id: str, tenant: Tenant, answers: Annotated[dict[str, Any] | None, Body()] = None
) -> Response:
    """Carry on a run that has stopped, or answer its questions as `{question id: "yes"}`."""
    events = runs.astream_resume(id, answers or None, team=assistant, **as_tenant(tenant))
    return sse_response(events)


@app.post("/runs/{id}/cancel")
def cancel(id: str, tenant: Tenant) -> dict[str, bool]:
    return {"cancelled": runs.cancel(id, owner=tenant)}


@app.exception_handler(RunError)
def refused(request: Request, error: RunError) -> Response:
    told = {"error": type(error).__name__, "detail": str(error), "run_id": error.run_id}
    return JSONResponse(told, 404 if isinstance(error, RunNotFound) else 409)


@app.exception_handler(ValueError)
def mistaken(request: Request, error: ValueError) -> Response:
    return JSONResponse({"detail": str(error)}, 422)
