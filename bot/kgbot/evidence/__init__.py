"""Checks of statements against their quotations, and of the reviewer itself."""
