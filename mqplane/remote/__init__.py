"""Reaching a plane and its brokers from the command line."""
