"""Accounts, access keys and bearer tokens."""
