"""Learns how a developer answers app reviews, and drafts the next answer."""
