"""Gets approved replies from a sheet or the inbox to the store, once."""
