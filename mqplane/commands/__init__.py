"""Commands that work over HTTP, against any plane."""
