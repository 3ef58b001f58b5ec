"""The report of a run, its history, metrics and notifications, and logging."""
