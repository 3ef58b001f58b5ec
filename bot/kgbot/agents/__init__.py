"""The writer and the reviewer, which run in the sandbox, and their typed replies."""
