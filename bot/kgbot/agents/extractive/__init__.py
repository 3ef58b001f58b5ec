"""The writer that needs no model: it chooses passages and topics, and quotes them."""
