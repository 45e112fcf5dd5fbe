"""The one exception that clients show as it is."""


class ReviewbotError(Exception):
    """A problem that the user can fix. The message names the cause and the next step."""
