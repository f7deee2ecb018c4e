site_name: rolegraph
site_description: Cited, checked answers from your documents, by teams of AI agents on LangGraph.
site_dir: build/site
# Pages link to each other's files, so that the site also opens straight from the disk.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/hooks.py]
watch: [CHANGELOG.md, CONTRIBUTING.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.sections, navigation.footer, content.code.copy]

extra_css: [style.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - autorefs: {resolve_closest: true}
  - mkdocstrings:
      handlers:
        python:
          paths: [build/api] # Filled by docs/hooks.py.
          options:
            extensions: ["docs/hooks.py:HideInstanceAttributes"]
            docstring_options: {warn_missing_types: false}
            filters: # Private names, and methods that only rolegraph itself calls.
              - "!^_"
              - "!^(connect|connected|begin|client|task_queue|resolve|given_in|found_in|storable)$"
              - "!^(strip_label|from_compiled|follow|afollow|prepare_input)$"
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true

nav:
  - Home: index.md
  - Tutorial: tutorial/getting-started.md
  - How-to guides:
      - "Come from another framework": guides/migrating.md
      - Documents:
          - guides/rag.md
          - guides/chat.md
          - guides/answer-page.md
          - guides/documents.md
          - guides/live-library.md
          - guides/search.md
          - guides/file-formats.md
          - "PDFs, scans and OCR": guides/pdf.md
          - guides/indexing.md
          - guides/languages.md
          - guides/fact-checking.md
          - guides/reports.md
          - guides/word.md
          - guides/web-search.md
      - Patterns:
          - guides/choosing.md
          - guides/yaml.md
          - guides/workflows.md
          - guides/review.md
          - guides/supervisor.md
          - guides/handoffs.md
          - guides/blackboard.md
          - guides/event-bus.md
          - guides/custom-patterns.md
      - Agents:
          - guides/structured-output.md
          - guides/tools.md
          - guides/mcp.md
          - guides/human-in-the-loop.md
          - guides/guardrails.md
          - guides/middleware.md
          - guides/streaming.md
          - guides/memory.md
      - Models and cost:
          - guides/models.md
          - guides/retries.md
          - guides/outages.md
          - guides/budgets.md
          - guides/prompt-caching.md
          - guides/estimates.md
          - guides/evaluation.md
      - Running:
          - guides/checkpoints.md
          - guides/web-service.md
          - guides/tenants.md
          - guides/serving.md
          - guides/temporal.md
      - Developing:
          - guides/testing.md
          - guides/type-checking.md
          - guides/debugging.md
          - guides/studio.md
  - Concepts:
      - concepts/teams.md
      - concepts/errors.md
      - concepts/research.md
      - concepts/claim-checks.md
      - concepts/architecture.md
  - Reference:
      - reference/commands.md
      - reference/input-output.md
      - reference/settings.md
      - reference/issue-codes.md
      - reference/limits.md
      - reference/figures.md
      - API:
          - reference/api/graphs.md
          - reference/api/nodes.md
          - reference/api/knowledge.md
          - reference/api/models.md
          - reference/api/state.md
          - reference/api/runs.md
          - reference/api/advice.md
          - reference/api/builder.md
          - reference/api/parts.md
  - Project:
      - changelog.md
      - contributing.md
