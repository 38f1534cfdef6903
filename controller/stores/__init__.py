"""The schemas and roles of pairs whose store is in PostgreSQL."""
