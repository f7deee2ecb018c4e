from datetime import date

import pytest
from pydantic import BaseModel, ConfigDict, Field

from rolegraph.graphs import pipeline
from rolegraph.models import ScriptedModel
from rolegraph.nodes import Agent


class Invoice(BaseModel):
    model_config = ConfigDict(strict=True)

    total: float = Field(alias="Total")
    due: date


def extractor_saying(*replies):
    return Agent("extractor", "Extract.", output=Invoice, model=ScriptedModel(list(replies)))


def test_a_result_stays_a_dict_and_parses_in_the_caller_and_in_later_stages(call):
    extractor = extractor_saying({"Total": 12.5, "due": "2030-01-31"})

    def month(given):
        return extractor.parse(given).due.month

    def total(given, step):
        return extractor.parse(step.results["extractor"]).total

    results = call(pipeline(extractor, month, total))["results"]
    assert results == {"extractor": {"total": 12.5, "due": "2030-01-31"}, "month": 1, "total": 12.5}
    assert extractor.parse(results["extractor"]) == Invoice(Total=12.5, due=date(2030, 1, 31))


def test_parsing_what_is_not_there_says_why():
    extractor = extractor_saying("No.", "No.")
    with pytest.raises(ValueError, match="There is no Invoice"):
        extractor.parse(extractor.invoke({"task": "Go."})["result"])
    with pytest.raises(ValueError, match="due"):
        extractor.parse({"total": 1.0})
    with pytest.raises(TypeError, match="no output class"):
        Agent("writer", "Write.").parse("Hello.")
