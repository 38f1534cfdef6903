"""Versioned messages between the controller and its nodes."""
