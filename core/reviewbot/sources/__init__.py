"""Readers for the files and API responses that reviews come from."""
