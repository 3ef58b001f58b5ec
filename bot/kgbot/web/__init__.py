"""The console: server-rendered pages on loopback, the metrics, and the push webhook."""
