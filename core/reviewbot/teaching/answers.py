"""Saves, changes and removes saved answers."""

from collections.abc import Sequence
from dataclasses import replace

from reviewbot.database import statements
from reviewbot.profile import Answer
from reviewbot.reviews import Review
from reviewbot.teaching.teacher import Teacher, check_examples
from reviewbot.text.editing import without_sign_off
from reviewbot.text.sentences import NAME, join, split


class SavedAnswers(Teacher):
    def save(self, app: str, answers: Sequence[Answer]) -> list[int]:
        """Save all of the answers or none, and return their numbers. A numbered one is replaced."""
        for answer in answers:
            check_examples(answer.like)
            if answer.number:
                self.database.answers.get(app, answer.number)
        self._check(app, [answer.text for answer in answers], "saved")
        with self.changing(app):
            saved = [replace(a, number=self.database.answers.save(app, a)) for a in answers]
            self._record(app, [(answer.label, answer.text) for answer in saved])
        return [answer.number or 0 for answer in saved]

    def save_reply(self, review: Review, text: str) -> Answer:
        """Save a reply for reviews like this one, without the reviewer's name or the sign-off."""
        rules = self.database.profiles.rules(review.app)
        if rules.profile.sign_off:
            text = join(without_sign_off(tuple(split(text)), rules.former_sign_offs))
        text = self._names(review.app).mask_addressees(text, review.author).replace(NAME, "{name}")
        (number,) = self.save(review.app, [Answer((review.clipped,), text)])
        self.database.revise([review.app])  # it has reviews, though none may be stored
        return self.database.answers.get(review.app, number)

    def unsave(self, app: str, number: int) -> None:
        """Take back a new answer. Unlike `remove`, this does not withdraw its sentences."""
        connection = self.database.connection
        with self.changing(app):
            label = self.database.answers.get(app, number).label
            self.database.answers.remove(app, number)
            for each in statements.recorded(connection, app):
                if each.source == label:
                    statements.forget(connection, app, each)

    def remove(self, app: str, number: int) -> Answer:
        answer = self.database.answers.get(app, number)
        self.database.snapshot("removal")
        with self.changing(app):
            self.database.answers.remove(app, number)
        return answer
