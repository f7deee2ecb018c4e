# yaml-language-server: $schema=../docs/reference/team.schema.json
# A small team for each pattern. All need a model.
#
# rolegraph run examples/patterns.yaml:debate "A four-day week" --model gpt-5-mini

agents:
  writer: Write what the task asks for.
  editor: Check the text for errors and hype.
  optimist: Make the best case for the idea.
  sceptic: Make the best case against the idea.
  chair: Weigh what was said, and decide.
  outliner: Outline what the task asks for.
  solver: Solve the problem.
  analyst: Work out facts and figures.
  billing: Answer questions about invoices and payments.
  technical: Answer questions about errors and settings.
  reader:
    instructions: Do the task for your item.
    output: rolegraph.nodes:WorkerReport

teams:
  pipeline:
    pipeline:
      - outliner
      - stage: writer
        gate: editor
  parallel:
    parallel: [optimist, sceptic]
    combine: chair
  map_reduce:
    map_reduce: {worker: reader, reduce: chair}
  review_loop:
    review_loop: {writer: writer, reviewer: editor}
  vote:
    vote: [solver]
    samples: 9
    judge: chair
  debate:
    debate: [optimist, sceptic]
    judge: chair
  orchestrate:
    orchestrate: [analyst, writer]
  router:
    router: [billing, technical]
    fallback:
      name: reception
      instructions: Say politely what this desk can help with.
  swarm:
    swarm:
      - name: reception
        instructions: Greet the customer, and pass them to whoever can help.
      - billing
      - technical
  group_chat:
    group_chat: [optimist, sceptic]
    moderator: chair
    max_turns: 6
