"""Pages, links, citations and change sets. Nothing here does I/O or reads a clock."""
