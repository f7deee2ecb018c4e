"""Plans three subtopics, researches them side by side, writes, edits, and votes on a title.

rolegraph run examples/content_studio.py:graph "Sleep and memory" --model gpt-5-mini
"""

from pydantic import BaseModel, Field

from rolegraph.graphs import map_reduce, pipeline, vote
from rolegraph.nodes import Agent, Stage, StepContext


class Outline(BaseModel):
    subtopics: list[str] = Field(min_length=3, max_length=3)


def publish(title: str, step: StepContext) -> str:
    return f"# {title}\n\n{step.results['editor']}"


graph = pipeline(
    Agent("planner", "Choose three subtopics that together cover the topic.", output=Outline),
    map_reduce(Agent("researcher", "List the key facts about your subtopic."), name="research"),
    Stage(
        Agent("writer", "Write a short article from the research, with no title."), sees=["planner"]
    ),
    Agent("editor", "Tighten the article. Reply with the edited article alone."),
    vote(
        Agent("plain", "Give the article a plain title that says what it is about."),
        Agent("curious", "Give the article a title that is a question."),
        Agent("punchy", "Give the article a title of at most five words."),
        judge=Agent("chief", "You pick the title that is true to the article and invites reading."),
        name="title",
    ),
    publish,
    name="content_studio",
)
