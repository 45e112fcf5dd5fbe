"""The stores' APIs, behind one small interface."""
