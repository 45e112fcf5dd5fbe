"""`make bench`: times reviewbot beside a baseline for each task, in one run."""
