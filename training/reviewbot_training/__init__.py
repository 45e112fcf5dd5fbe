"""Datasets, training loops, evaluation and the papers' experiments."""
