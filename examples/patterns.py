"""A small team for each pattern, to open in Studio or give to `rolegraph run`. All need a model."""

from rolegraph import graphs
from rolegraph.nodes import Agent, Stage, WorkerReport

writer = Agent("writer", "Write what the task asks for.")
editor = Agent("editor", "Check the text for errors and hype.")
optimist = Agent("optimist", "Make the best case for the idea.")
sceptic = Agent("sceptic", "Make the best case against the idea.")
chair = Agent("chair", "Weigh what was said, and decide.")

pipeline = graphs.pipeline(
    Agent("outliner", "Outline what the task asks for."), Stage(writer, gate=editor)
)
parallel = graphs.parallel(optimist, sceptic, combine=chair)
map_reduce = graphs.map_reduce(
    Agent("reader", "Do the task for your item.", output=WorkerReport), chair
)
review_loop = graphs.review_loop(writer, editor)
vote = graphs.vote(Agent("solver", "Solve the problem."), samples=9, judge=chair)
debate = graphs.debate(optimist, sceptic, judge=chair)
orchestrate = graphs.orchestrate(Agent("analyst", "Work out facts and figures."), writer)
router = graphs.router(
    Agent("billing", "Answer questions about invoices and payments."),
    Agent("technical", "Answer questions about errors and settings."),
    fallback=Agent("reception", "Say politely what this desk can help with."),
)
swarm = graphs.swarm(
    Agent("reception", "Greet the customer, and pass them to whoever can help."),
    Agent("billing", "Answer questions about invoices and payments."),
    Agent("technical", "Answer questions about errors and settings."),
)
group_chat = graphs.group_chat(optimist, sceptic, moderator=chair, max_turns=6)
