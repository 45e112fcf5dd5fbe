"""Sentences, names, contacts and what a sentence says."""
