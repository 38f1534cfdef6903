"""Tags on brokers and configurations."""
