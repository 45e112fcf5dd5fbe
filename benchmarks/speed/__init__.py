"""`make bench`: each speed beside its rival's, in one run."""
