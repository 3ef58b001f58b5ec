"""The operator's settings, a genome's settings, and the files that can be overridden."""
