"""Two teams to compare with a single agent on small sums.

rolegraph compare examples/sums.jsonl examples/sums.py:voted examples/sums.py:reviewed \\
    --single examples/sums.py:solver --score examples/sums.py:last_number --model gpt-5-mini
"""

import re

from rolegraph.graphs import review_loop, vote
from rolegraph.nodes import Agent

solver = Agent("solver", "Solve the problem in one short sentence.")
voted = vote(solver, samples=3)
reviewed = review_loop(solver, Agent("checker", "Check the sum. Be brief."), max_rounds=1)


def last_number(result: str, expected: int) -> bool:
    return re.findall(r"\d+", result)[-1:] == [str(expected)]
