"""The parts of the store: its schema, and a file for each kind of thing that it keeps."""
