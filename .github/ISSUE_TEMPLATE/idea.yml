name: Idea
description: A feature, or a client, stack or tool that wmk should know.
labels: [enhancement]
body:
  - type: textarea
    id: need
    attributes:
      label: What are you trying to do, and what do you do today?
      description: For a client, stack or tool, link its documentation or a public repo that uses it.
    validations:
      required: true
