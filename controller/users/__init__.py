"""A broker's users."""
