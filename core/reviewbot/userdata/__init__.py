"""Backups, shared bundles and erasing: the work that spans the database and its files."""
