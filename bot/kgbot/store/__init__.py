"""Git objects, the state ref and the search index."""
