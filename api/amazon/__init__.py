"""Amazon's routes."""
