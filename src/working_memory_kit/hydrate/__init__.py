"""Evidence in a repo, turned into proposed entries."""
