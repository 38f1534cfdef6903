"""Brokers' certificates: issuing, renewing, and those that people bring."""
