# yaml-language-server: $schema=../docs/reference/team.schema.json
# An analyst, a writer and a manager who work by messages, with nobody directing them.
#
# rolegraph run examples/newsroom.yaml "Bus trips rose from 4.1 to 5.3 million" --model gpt-5-mini

agents:
  analyst: |-
    You work out what the figures show.
    Publish what you find on the topic findings, and answer questions about it.
  writer: |-
    You write short news items from findings.
    Publish each draft on the topic drafts. If a figure is unclear, ask the analyst first.
  manager: |-
    You decide what is printed.
    Send a sound draft to user word for word. Otherwise ask the writer for the changes you need.

team:
  event_bus:
    name: newsroom
    members: [analyst, writer, manager]
    subscriptions:
      analyst: [task]
      writer: [findings]
      manager: [drafts]
    result_from: manager
    timeout: 120
