"""Confined child processes, and typed calls to them over a pipe."""
