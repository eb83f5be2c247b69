"""What to tell an agent at each event, in no client's dialect."""
