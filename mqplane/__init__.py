"""The `mqplane` command."""
