"""mqplane beside its peers. `scripts/bench` runs them."""
