"""Faults injected into a real installation. `scripts/chaos` runs them."""
