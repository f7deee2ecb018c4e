import asyncio
import gc
import os
import shutil
from uuid import uuid4

import pytest

from provider import Provider

BROWSER = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
OUTSIDE_SETTINGS = ("ROLEGRAPH_", "LANGSMITH_", "LANGCHAIN_", "OPENAI_", "AZURE_OPENAI_")
OUTSIDE_SETTINGS += ("ANTHROPIC_", "AWS_", "GEMINI_", "GOOGLE_", "OLLAMA_")


def pytest_collection_finish():
    # The garbage collector would otherwise walk every imported library, over and over.
    gc.freeze()


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(OUTSIDE_SETTINGS):
            monkeypatch.delenv(name)
    # The AWS SDK would otherwise look for credentials in the user's files and on the network.
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("ROLEGRAPH_HOME", str(tmp_path / "home"))


@pytest.fixture
def provider(monkeypatch, no_outside_settings):
    """The endpoint that models given by name are at, with `gpt-5-mini` as the run's model."""
    server = Provider()
    server.key = f"key-{uuid4().hex}"
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", server.key)
    monkeypatch.setenv("ROLEGRAPH_MODEL", "gpt-5-mini")
    yield server
    server.close()


@pytest.fixture(params=["sync", "async"])
def call(request):
    """Calls a graph in each of the two ways, with a task or a whole input, and settings."""

    def call(graph, given="Say hello.", config=None, **context):
        given = {"task": given} if isinstance(given, str) else given
        if request.param == "sync":
            return graph.invoke(given, config, context=context or None)
        return asyncio.run(graph.ainvoke(given, config, context=context or None))

    return call


@pytest.fixture
def waits(monkeypatch):
    """Makes each backoff pass at once, and lists the seconds that it would have taken."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr("rolegraph.models.bridge.sleep", sleep)
    monkeypatch.setattr("rolegraph.models.calls.health.Health.hold", lambda *_: None)
    return asked


@pytest.fixture
def thread():
    return {"configurable": {"thread_id": uuid4().hex}}


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("Needs Chromium.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=BROWSER, args=quiet)


@pytest.fixture
def opened(browser):
    """Opens a page, and afterwards checks that it asked for nothing else."""
    with browser.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        yield lambda file: page.goto(file.as_uri()) and page
    assert len(asked) == 1
