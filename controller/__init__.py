"""Every rule and all SQL, a subpackage for each feature."""
