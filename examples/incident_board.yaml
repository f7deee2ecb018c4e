# yaml-language-server: $schema=../docs/reference/team.schema.json
# Two investigators each name an outage's cause, a commander settles it, and a report follows.
#
# rolegraph run examples/incident_board.yaml - --model gpt-5-mini < incident.txt

agents:
  historian: List the incident's events in order, with their times.
  developer: Name the likeliest cause among changes to code, in one sentence.
  operator: Name the likeliest cause in load or hardware, in one sentence.
  support: Say which customers were affected, how, and for how long.
  reporter: Write a blameless incident report that ends with actions to take.
  commander: You decide which cause the incident's facts bear out.

team:
  blackboard:
    name: incident_board
    specialists:
      - specialist: historian
        writes: timeline
      - specialist: developer
        needs: timeline
        writes: cause
      - specialist: operator
        needs: timeline
        writes: cause
      - specialist: support
        needs: timeline
        writes: impact
      - specialist: reporter
        needs: [timeline, cause, impact]
        writes: report
    goal: report
    arbiter: commander
