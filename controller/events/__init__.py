"""The history of who asked for what, and what happened."""
