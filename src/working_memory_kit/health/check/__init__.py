"""`wmk check`: what in the notes, instructions and skills is no longer true, or is unsafe."""
