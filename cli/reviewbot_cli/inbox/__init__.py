"""`reviewbot inbox`: the queue in the terminal."""
