# Reflects on failed runs, and writes alternatives of one text of a harness. It loads only in a campaign.
version: 1
plugins:
  prompt:
    use: prompt
    config:
      text: >-
        You write instructions for a coding agent.
        Read how the agent failed, and write what will help it on other tasks of the same kind.
        Speak to the agent, and do not name any one task, file or answer.
  loop: { use: rewrite-text }
