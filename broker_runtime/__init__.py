"""The node: it keeps the specs that it is sent, and supervises their brokers by itself."""
