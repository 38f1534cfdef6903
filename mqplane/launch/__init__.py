"""Commands that work on this machine. Only these import server code, and lazily."""
