"""What all features share: the caller, errors, paging and the plane's resources."""
