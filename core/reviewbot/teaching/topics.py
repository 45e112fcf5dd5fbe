"""Renames and merges topics."""

from collections.abc import Sequence

from reviewbot.errors import ReviewbotError
from reviewbot.reviews import normalised
from reviewbot.teaching.teacher import Teacher, check_name


class TopicNames(Teacher):
    def rename(self, app: str, topic: str, name: str) -> None:
        topics = self.database.topics
        with self.database.transaction():
            found, name = topics.get(app, topic), check_name(name, "A topic")
            others = (each for each in topics.of(app).values() if each != found)
            if any(normalised(each.name) == normalised(name) for each in others):
                raise ReviewbotError(f'There is a topic "{name}" already. Merge the two instead.')
            topics.rename(found.key, name)

    def merge(self, app: str, names: Sequence[str], into: str | None) -> None:
        """Count some topics as part of another from now on. With None, they stand alone again."""
        topics = self.database.topics
        with self.database.transaction():
            target = None if into is None else topics.get(app, into)
            key = target and (target.merged_into or target.key)
            for topic in [topics.get(app, name) for name in names]:
                if topic.key == key:
                    raise ReviewbotError(f'"{topic.name}" cannot be merged into itself.')
                if not (key or topic.merged_into):
                    raise ReviewbotError(f'"{topic.name}" is not merged into another topic.')
                topics.merge(topic.key, key or None)
