"""Networks of brokers: their members, shapes and links."""
