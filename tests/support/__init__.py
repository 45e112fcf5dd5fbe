"""What the tests drive the product with, and the stand-ins that it talks to."""
