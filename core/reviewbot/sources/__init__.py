"""Readers for the places that reviews come from."""
