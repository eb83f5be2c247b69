import os

collect_ignore = [] if hasattr(os, "fork") else ["test_faults.py", "test_lifetime.py", "test_strangers_repo.py"]
