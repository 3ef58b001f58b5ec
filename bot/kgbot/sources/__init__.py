"""Readers that turn a source's bytes into sentences with places."""
