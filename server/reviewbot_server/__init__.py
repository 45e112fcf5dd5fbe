"""The model server and its WebSocket protocol."""
