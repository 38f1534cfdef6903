"""Nodes: joining, reports, capacity and placement."""
