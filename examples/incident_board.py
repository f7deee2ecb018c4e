"""Two investigators each name an outage's cause, a commander settles it, and a report follows.

rolegraph run examples/incident_board.py:graph - --model gpt-5-mini < incident.txt
"""

from rolegraph.graphs import blackboard
from rolegraph.nodes import Agent, Specialist

historian = Agent("historian", "List the incident's events in order, with their times.")
developer = Agent("developer", "Name the likeliest cause among changes to code, in one sentence.")
operator = Agent("operator", "Name the likeliest cause in load or hardware, in one sentence.")
support = Agent("support", "Say which customers were affected, how, and for how long.")
reporter = Agent("reporter", "Write a blameless incident report that ends with actions to take.")

graph = blackboard(
    Specialist(historian, writes="timeline"),
    Specialist(developer, needs="timeline", writes="cause"),
    Specialist(operator, needs="timeline", writes="cause"),
    Specialist(support, needs="timeline", writes="impact"),
    Specialist(reporter, needs=["timeline", "cause", "impact"], writes="report"),
    goal="report",
    arbiter=Agent("commander", "You decide which cause the incident's facts bear out."),
    name="incident_board",
)
