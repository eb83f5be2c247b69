#!/bin/sh
# Shows the state of the working memory. To update it, ask your agent to run /update-working-memory.
cd -- "$(dirname -- "$0")/.." && exec sh scripts/wmk status "$@" #
