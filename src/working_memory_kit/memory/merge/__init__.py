"""Three-way merging of notes, entry by entry. Texts here have LF line ends."""
