"""Decides which reviews deserve a reply first, and says why."""
