"""Repeats the two papers, and trains the weights that ship with reviewbot."""
