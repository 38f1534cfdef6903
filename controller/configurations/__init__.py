"""Broker configurations and their revisions."""
