"""An embeddings endpoint that takes only a few texts in a request."""

import openai
import pytest
from langchain_openai import OpenAIEmbeddings

from rolegraph.knowledge import Library

from provider import Raw, refuses

TEXTS = {f"note {n}": f"Fact number {n}." for n in range(44)} | {"pets": "Cats purr."}


def search(provider, refusal):
    def reply(request):
        texts = request["input"] if isinstance(request["input"], list) else [request["input"]]
        if len(texts) > 10:
            return refusal
        vectors = [[1, 0] if text.endswith(("purr.", "kitten")) else [0, 1] for text in texts]
        return Raw({"data": [{"index": at, "embedding": v} for at, v in enumerate(vectors)]})

    provider.script(reply)
    embeddings = OpenAIEmbeddings(model="m", check_embedding_ctx_length=False, max_retries=0)
    return Library.from_texts(TEXTS, embeddings=embeddings).search("kitten", k=1)


@pytest.mark.parametrize(
    ("refusal", "sizes"),
    [
        (refuses(400, "batch size is invalid, it should not be larger than 10."), [45, 10, 10]),
        (refuses(422, "Invalid input."), [45, 22, 11, 5, 5]),
    ],
)
def test_the_batch_shrinks_to_what_is_taken(provider, refusal, sizes):
    assert [passage.source for passage in search(provider, refusal)] == ["pets"]
    batches = [r["input"] for r in provider.requests if isinstance(r["input"], list)]
    assert [len(batch) for batch in batches if len(batch) > 1][: len(sizes)] == sizes


def test_another_error_is_raised_at_once(provider):
    with pytest.raises(openai.RateLimitError):
        search(provider, refuses(429, "Too many texts in a batch this minute."))
    assert len(provider.requests) == 2
