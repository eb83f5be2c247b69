name: Bug
description: Something was lost, wrong or slow.
labels: [bug]
body:
  - type: textarea
    id: what
    attributes:
      label: What did you run, what happened, and what did you expect?
      description: If text was lost, say so first, and look in `.git/wmk/backup/`.
    validations:
      required: true
  - type: textarea
    id: state
    attributes:
      label: Output of `wmk status` and `wmk doctor`
      description: Remove any path or text that is private.
      render: text
  - type: input
    id: system
    attributes:
      label: Operating system, agent client and its version
