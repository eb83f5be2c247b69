- id: wmk-check
  name: wmk check
  description: Find dead paths, secrets and other faults in agents' notes, instruction files and skills.
  entry: working-memory-kit check
  language: python
  # Moving any file can make a note stale, and pre-commit does not pass deleted ones.
  always_run: true
  pass_filenames: false
