"""From a review to three guarded drafts."""
