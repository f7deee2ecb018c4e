import subprocess
import sys

from pydantic import TypeAdapter

from rolegraph.knowledge import (
    Claim,
    Conflict,
    DocumentText,
    Library,
    SkippedFile,
    check_claims,
    find_conflicts,
)


def test_results_are_plain_dicts_that_fit_their_schemas():
    sources = ["Refunds take 7 days.", "Refunds take 30 days."]
    library = Library.from_texts({"policy": sources[0], "blank": ""})
    for kind, (result,) in [
        (Claim, check_claims("Refunds take 9 days. [1]", sources)),
        (Conflict, find_conflicts("How long do refunds take?", sources)),
        (DocumentText, library.documents()),
        (SkippedFile, library.skipped),
    ]:
        adapter = TypeAdapter(kind)
        assert type(result) is dict
        assert adapter.validate_python(result, strict=True) == result
        assert set(adapter.json_schema()["required"]) == set(result)


def test_the_package_imports_no_slow_library():
    code = "import sys, rolegraph.knowledge; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "rolegraph.knowledge" in loaded
    assert {"langgraph", "langchain_core", "numpy"}.isdisjoint(loaded.split())
