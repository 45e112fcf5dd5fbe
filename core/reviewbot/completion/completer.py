"""Blends the n-gram model with TRRGen, and offers only what passes the guards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
import regex

from reviewbot.arrays import Floats
from reviewbot.completion.ngrams import START, UNIT, UNSPACED, Guess, Ngrams
from reviewbot.drafting import recency
from reviewbot.drafting.editing import Template, fill
from reviewbot.drafting.guards import Guards
from reviewbot.drafting.own import OwnVoice
from reviewbot.drafting.signing import body_of
from reviewbot.drafting.situation import Situation
from reviewbot.drafting.voice import Voice
from reviewbot.reviews import reply_length
from reviewbot.text.contacts import particulars
from reviewbot.text.tokens import NAME, STOPS, Sentence, split
from reviewbot.text.traits import FORBIDDEN, Trait, traits
from reviewbot.triage.findings import Finding
from reviewbot.triage.meanings import Meanings

# The chance that all of a suggestion must have. Lower values show more, and more in vain.
SURE = 0.5
FLOOR = 0.3  # the weight of recent replies at large, beside those to reviews like this one
TRRGEN = 0.25  # its share of the blend
HARMFUL = Trait.REINSTALL | Trait.ERASES | Trait.CHEER
BEGUN = 2  # words
JUDGED = 12  # sentences
SETTLED = 0.85  # the chance from which TRRGen is not asked


@dataclass(frozen=True)
class Word:
    text: str
    chance: float
    place: int  # in a past sentence that this review does not rule out


class Completer:
    def __init__(self, voice: Voice, own: OwnVoice) -> None:
        self.voice, self.own = voice, own
        self.ngrams = cache(
            lambda named: Ngrams([self._worded(r, named) for r in own.recall.replies])
        )
        self._worded = cache(self._word)

    def _word(self, reply: Template, named: bool) -> Template:
        """As it would be offered now."""
        rules = self.voice.history.rules
        if (sign_off := rules.profile.sign_off) is not None:
            reply = (*body_of(reply, rules), *split(sign_off))
        texts = (s.text if named or NAME not in s.text else fill((s,), "") for s in reply)
        return tuple(Sentence(self.voice.contacts.current(text)) for text in texts if text)

    def typing(self, finding: Finding) -> "Typing":
        return Typing(self, finding)


class Typing:
    """The completions for one review."""

    def __init__(self, completer: Completer, finding: Finding) -> None:
        self.guards = Guards(completer.voice, situation := Situation.of(finding))
        # A sentence that the developer has begun is their choice, unless it could do harm.
        harmful = HARMFUL | Trait.DELIGHT if finding.flags else HARMFUL
        self.lenient = Guards(
            completer.voice, replace(situation, barred=situation.barred & harmful)
        )
        self.ngrams: Ngrams = completer.ngrams(bool(self.guards.name))
        own, meanings = completer.own, Meanings.of([finding])
        alike = own.recall.matcher.weights(meanings, [situation.stars], [situation.text])[0]
        recent = 4.0 ** -recency.ages(len(alike))
        self.weights = np.asarray(np.maximum(alike, 0) + FLOOR * recent / recent.sum(), np.float32)
        self.judge = own.writer and own.writer.judge(situation, finding.vector)
        self._likelihoods = lru_cache(8)(self._judge)

    def complete(self, typed: str, sure: float = SURE) -> str:
        """The text to add, to the end of the sentence at most. Empty when unsure."""
        if len(typed) >= self.guards.situation.review.marketplace.limit:
            return ""
        masked = self._masked(typed)
        begun = regex.search(rf"[^\s{UNSPACED}]*\Z", masked)
        before, part = (masked[: begun.start()], begun[0]) if begun else (masked, "")
        word = self.next_word(before, part)
        if not word or word.chance < sure:
            return ""
        ngrams, place, chance = self.ngrams, word.place, word.chance
        sentence = ngrams.sentences[ngrams.sentence[place]]
        units = [*UNIT.findall(before), word.text]
        start, weights = ngrams.offset[place] + len(part), self._weights(units)
        end = ngrams.offset[place] + len(word.text)
        while end < len(sentence):
            place += 1
            chance *= ngrams.guess(units, weights).chances[ngrams.word[place]]
            if chance < sure:
                break
            units.append(ngrams.words[ngrams.word[place]])
            end = ngrams.offset[place] + len(units[-1])
        return self._guarded(typed, sentence[start:end].replace(NAME, self.guards.name))

    def next_word(self, before: str, part: str = "") -> Word | None:
        """The likeliest word after `before` that starts with `part`."""
        ngrams, units = self.ngrams, UNIT.findall(before)
        done = split(before) if units else []
        whole = done and (
            done[-1].text in ngrams.numbers or done[-1].text[-1] in STOPS or before.endswith("\n")
        )
        current = "" if whole or not done else done.pop().text
        said = [ngrams.numbers[s.text] for s in done if s.text in ngrams.numbers]
        guess = ngrams.guess(units, self._weights(units), said)
        chances = guess.chances
        if self.judge and chances.max() < SETTLED:
            chances = self._blended(guess, tuple(done), current)
        found = [i for i in np.flatnonzero(chances).tolist() if ngrams.words[i].startswith(part)]
        # What was typed of the word rules out the others, and most of the unseen ones.
        total = chances[found].sum() + max(0, 1 - chances.sum()) * 0.4 ** len(part)
        for number in sorted(found, key=lambda i: -chances[i])[:4]:
            for place in self._places(guess, number) if number != START else ():
                if not self._guards(current).bars(ngrams.sentences[ngrams.sentence[place]]):
                    return Word(ngrams.words[number], float(chances[number] / total), place)
        return None

    def _guards(self, begun: str) -> Guards:
        return self.lenient if len(UNIT.findall(begun)) >= BEGUN else self.guards

    def _weights(self, units: Sequence[str]) -> Floats:
        return self.weights * self.ngrams.kinship(units)

    def _places(self, guess: Guess, word: int) -> Iterator[int]:
        """One for each sentence that has the word here, the likeliest first."""
        having = self.ngrams.word[guess.places] == word
        places, shares = guess.places[having], guess.shares[having]
        _, first, which = np.unique(self.ngrams.sentence[places], True, True)
        yield from places[first[np.argsort(-np.bincount(which, shares))[:5]]].tolist()

    def _blended(self, guess: Guess, done: Template, current: str) -> Floats:
        """TRRGen weighs the past sentences that begin as this one does."""
        ngrams = self.ngrams
        rivals: dict[str, int] = {}
        near = np.abs(ngrams.offset[guess.places] - len(current)) <= 1
        for place in guess.places[near][np.argsort(-guess.shares[near])][: 50 * JUDGED]:
            text = ngrams.sentences[ngrams.sentence[place]]
            if ngrams.word[place] != START and text.startswith(current) and len(rivals) < JUDGED:
                rivals.setdefault(text, ngrams.word[place])
        words = list(rivals.values())
        if len(set(words)) < 2:
            return guess.chances
        opinion = np.bincount(words, self._likelihoods(done, tuple(rivals)), len(guess.chances))
        at_stake = guess.chances * (opinion > 0)
        return np.asarray(
            guess.chances + TRRGEN * (at_stake.sum() * opinion - at_stake), np.float32
        )

    def _judge(self, done: Template, sentences: tuple[str, ...]) -> Floats:
        assert self.judge
        surprises = self.judge(done, sentences)
        chances = np.exp(surprises.min() - surprises)
        return np.asarray(chances / chances.sum(), np.float32)

    def _masked(self, typed: str) -> str:
        name = self.guards.name
        return regex.sub(rf"\b{regex.escape(name)}\b", NAME, typed) if name else typed

    def _guarded(self, typed: str, added: str) -> str:
        """Harmless words can still finish the developer's own into a plea, or a new address."""
        voice, whole = self.guards.voice, typed + added
        if not added or reply_length(whole) > self.guards.situation.review.marketplace.limit:
            return ""
        sentences = tuple(s._replace(text=self._masked(s.text)) for s in split(whole))
        last = sentences[-1].text
        faulty = (
            traits(last, FORBIDDEN)
            or self.lenient.bars(last)
            or voice.withdrawn(last)
            or voice.retirement.bars_whole(sentences)
            or particulars(whole) - particulars(typed) - voice.supplied
        )
        return "" if faulty else self.guards.sober(added)
