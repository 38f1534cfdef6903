"""Pure rules for each engine: versions, protocols and rendering. No I/O happens here."""
