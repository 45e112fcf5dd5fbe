"""A file for each source of candidates."""
