"""Continues the sentence that the developer is typing."""
