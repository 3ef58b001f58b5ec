"""Keeps a Markdown wiki in git current from its sources, and merges only what it can check."""

__version__ = "0.1.0"
