"""The sizes past which input is refused. Each lies well above real use."""

from reviewbot.errors import ReviewbotError

CELL = 10_000  # characters; the stores allow reviews and replies of up to about 6,000
LINE = 1_000_000  # characters
FILE = 2_000_000_000  # bytes, also of an archive once it is unpacked
WHOLE_FILE = 100_000_000  # for JSON, XML and xlsx, which are held in memory
UNPACKED_SHEET = 1_000_000_000
ARTICLE_FILE = 5_000_000
ARTICLES = 5_000  # of one app
MEMBERS = 5_000  # files in a folder or an archive


def require_size(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise ReviewbotError(f"{name} is over the limit of {limit // 10**6:,} MB. Split it.")
