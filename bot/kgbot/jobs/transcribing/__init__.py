"""Text that a machine makes of a scan, a picture or a recording, which is made only once."""
