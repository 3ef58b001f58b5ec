"""The JSON report of a run, and logging."""
