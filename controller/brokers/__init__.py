"""Brokers and their lifecycle."""
