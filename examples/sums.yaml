# yaml-language-server: $schema=../docs/reference/team.schema.json
# Two teams to compare with a single agent on small sums.
#
# rolegraph compare examples/sums.jsonl examples/sums.yaml:voted examples/sums.yaml:reviewed \
#     --single examples/sums.yaml:solver --score contains --model gpt-5-mini

agents:
  solver: Solve the problem in one short sentence.
  checker: Check the sum. Be brief.

teams:
  voted:
    vote: [solver]
    samples: 3
  reviewed:
    review_loop: {writer: solver, reviewer: checker, max_rounds: 1}
