"""Trains HSAPA: for the package, for one app, and for the comparison with the paper."""
