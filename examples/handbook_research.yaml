# yaml-language-server: $schema=../docs/reference/team.schema.json
# Answers questions from the example handbook, and needs no model.
#
# rolegraph run examples/handbook_research.yaml "What is the refund policy?"

team:
  research: handbook/
