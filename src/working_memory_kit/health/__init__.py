"""What is wrong with an install or its notes: status, doctor and the check rules."""
