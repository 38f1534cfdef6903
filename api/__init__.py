"""The HTTP API: authentication, wire formats and thin routes."""
