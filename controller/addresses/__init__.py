"""Stable addresses, which follow the active instance of a pair."""
