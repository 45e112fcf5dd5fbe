"""From an analysed review to up to three drafts. Start with pipeline.py."""
