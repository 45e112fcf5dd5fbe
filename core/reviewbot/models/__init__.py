"""The neural models and their files."""
