"""Which of the rows in some files await a reply."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from reviewbot.reviews import Pair, Review, edited_since
from reviewbot.storage.merging import id_kind


def waiting(rows: Iterable[Review]) -> list[Review]:
    """A review that was edited comes again in a later export, and its latest words count."""
    versions = defaultdict(list)
    for place, row in enumerate(rows):
        versions[(row.app, row.id) if id_kind(row.id) else place].append(row)
    found = []
    for seen in versions.values():
        seen.sort(key=lambda row: row.at or 0)
        pairs = [Pair(row, row.reply) for row in seen if row.reply]
        if not pairs:
            found.append(seen[-1])
            continue
        reply = max(reversed(pairs), key=lambda pair: pair.reply.at or 0).reply
        before = [row for row in seen if reply.at and (row.at or 0) <= reply.at]
        answered = before[-1] if before else next(p.review for p in pairs if p.reply == reply)
        if earlier := edited_since(Pair(answered, reply), seen[-1]):
            found.append(replace(seen[-1], earlier=earlier, reply=None))
    return found
