"""The extension's JavaScript, shipped as package data."""
