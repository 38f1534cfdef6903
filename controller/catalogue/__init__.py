"""The sizes and engine versions on offer."""
