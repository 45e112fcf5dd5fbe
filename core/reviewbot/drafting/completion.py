"""Continues the sentence that the developer is typing, with an n-gram model and TRRGen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from reviewbot.drafting.candidates.trrgen import Writer
from reviewbot.drafting.draft import Candidate, Draft, Source
from reviewbot.drafting.guard import Guard
from reviewbot.drafting.matching import Matcher
from reviewbot.drafting.scoring import Scorer
from reviewbot.drafting.voice import Voice, ages
from reviewbot.models.arrays import Floats
from reviewbot.models.kinds import Kind
from reviewbot.text.editing import fill, without_sign_off
from reviewbot.text.phrases import fold
from reviewbot.text.sentences import NAME, STOPS, Sentence, Sentences, split
from reviewbot.triage.analysis import Analysis

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
UNIT = regex.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
ENDING = regex.compile(r"[.!?。！？\p{So}]\W*$")
START = 0
ORDERS = (1, 2, 3, 4, 6, 10, 18)  # the lengths of context that are blended
SMOOTHING = 3.0  # how much a context's counts are doubted, for each word that has followed it
# After a sentence, or a word seen fewer than RARE times, any of the LATEST words may come.
RARE, LATEST, BACKOFF = 3, 3000, 0.6
SHARED_WORDS = 6.0  # how strongly a reply that has the typed words is preferred

# The probability that a whole suggestion must have. Lower values show more, and more wrong ones.
MIN_PROBABILITY = 0.5
RECENT_WEIGHT = 0.3  # of recent replies in general, beside those to reviews like this one
TRRGEN_WEIGHT = 0.25
TRRGEN_BELOW = 0.85  # the probability from which TRRGen is not asked
RESCORED = 12  # sentences
BEGUN = 2  # the words after which a sentence is the developer's own choice of mood
# A sentence with this chance of being wrong is completed only once this share of it is typed.
TOO_RISKY, OWN_CHOICE = 0.5, 0.5

Ints = NDArray[np.intp]


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats  # of each word; what is missing from 1 is for words never seen here
    positions: Ints  # where in past replies such a word came next
    shares: Floats  # each position's part in its word's probability


@dataclass(frozen=True)
class Word:
    text: str
    probability: float
    position: int  # in a past sentence that this review does not rule out


class Ngrams:
    """An n-gram model of past replies, in which each reply's weight can change with the review.

    Each position in the replies has a word, its key for matching, its sentence and its reply.
    """

    def __init__(self, replies: Sequence[Sentences]) -> None:
        self.sentences = list(dict.fromkeys(s.text for reply in replies for s in reply))
        self.numbers = {text: number for number, text in enumerate(self.sentences)}
        units = {text: [(m[0], m.start()) for m in UNIT.finditer(text)] for text in self.sentences}
        ids, rows = {"": START}, []
        for number, reply in enumerate(replies):
            rows.append((START, 0, 0, number))
            rows += [
                (ids.setdefault(word, len(ids)), self.numbers[sentence.text], offset, number)
                for sentence in reply
                for word, offset in units[sentence.text]
            ]
        rows.append((START, 0, 0, 0))
        self.word, self.sentence, self.offset, self.reply = np.array(rows, np.intp).T.copy()
        self.words = list(ids)
        self.keys = {key: n for n, key in enumerate(dict.fromkeys(map(fold, self.words)))}
        self.key = np.array([self.keys[fold(word)] for word in self.words])[self.word]
        self.by_key = np.argsort(self.key[:-1], kind="stable")
        self.bounds = np.searchsorted(self.key[self.by_key], np.arange(len(self.keys) + 1))
        self.count = len(replies)
        real = np.flatnonzero(self.word != START)
        self.openings, self.latest = real[self.offset[real] == 0][-LATEST:], real[-LATEST:]

    def sentence_at(self, position: int) -> str:
        return self.sentences[int(self.sentence[position])]

    def similarity(self, typed: Sequence[str]) -> Floats:
        """Return a factor for each reply, by the share of the typed words that it has too."""
        shared, total = np.zeros(self.count, np.float32), 1.0
        for key in {self.keys.get(fold(word), -1) for word in typed} - {-1}:
            replies = self.reply[self._positions(key)]
            rarity = max(0.0, np.log(self.count / len(replies)))
            shared[replies] += rarity
            total += rarity
        return np.exp(SHARED_WORDS * (shared / total - 1), dtype=np.float32)

    def predict(
        self, typed: Sequence[str], weights: Floats, said: Sequence[int] = ()
    ) -> Prediction:
        """Predict the next word. The sentences numbered in `said` do not begin again."""
        context = [START, *(self.keys.get(fold(word), -1) for word in typed)][::-1]
        found = self._positions(context[0]) + 1
        ended = bool(typed) and ENDING.search(typed[-1]) is not None
        if backs_off := ended or len(found) < RARE:
            found = np.union1d(found, self.openings if ended else self.latest)
        found = found[~(np.isin(self.sentence[found], said) & (self.offset[found] == 0))]
        weight, shares = weights[self.reply[found]], np.zeros(len(found), np.float32)
        alive = np.arange(len(found))
        if backs_off and len(found):
            shares += BACKOFF * weight / weight.sum()
        for length, key in enumerate(context[: ORDERS[-1]], 1):
            alive = alive[self.key[np.maximum(found[alive] - length, 0)] == key]
            if not len(alive):
                break
            if length in ORDERS or length == len(context):
                distinct = np.count_nonzero(np.bincount(self.word[found[alive]]))
                trust = len(alive) / (len(alive) + SMOOTHING * distinct)
                shares *= 1 - trust
                shares[alive] += trust * weight[alive] / weight[alive].sum()
        probabilities = np.bincount(self.word[found], shares, len(self.words)).astype(np.float32)
        return Prediction(probabilities, found, shares)

    def _positions(self, key: int) -> Ints:
        return self.by_key[self.bounds[key] : self.bounds[key + 1]] if key >= 0 else self.by_key[:0]


class Completer:
    """What the completions for all of an app's reviews share."""

    def __init__(self, voice: Voice, matcher: Matcher, writer: Writer | None) -> None:
        self.voice, self.matcher, self.writer = voice, matcher, writer
        self.originals: dict[str, str] = {}  # each sentence as it is suggested, to what it was
        self.ngrams = cache(self._ngrams)
        self.for_review = lru_cache(3)(lambda analysis: Typing(self, analysis))

    def _ngrams(self, named: bool) -> Ngrams:
        current = {reply: self._current(reply, named) for reply in set(self.matcher.replies)}
        return Ngrams([current[reply] for reply in self.matcher.replies])

    def _current(self, reply: Sentences, named: bool) -> Sentences:
        """Return the reply with the profile's current contacts and sign-off."""
        rules = self.voice.history.rules
        if (sign_off := rules.profile.sign_off) is not None:
            reply = (*without_sign_off(reply, rules.former_sign_offs), *split(sign_off))
        texts = (s.text if named or NAME not in s.text else fill((s,), "") for s in reply)
        current = list(map(self.voice.filter.contacts.current, texts))
        self.originals.update(zip(current, (s.text for s in reply), strict=True))
        return tuple(Sentence(text) for text in current if text)


class Typing:
    """The completions for one review."""

    def __init__(self, completer: Completer, analysis: Analysis) -> None:
        self.guard = Guard(completer.voice.filter, analysis)
        self.ngrams: Ngrams = completer.ngrams(bool(self.guard.name))
        self.replies, self.originals = completer.matcher.replies, completer.originals
        (match,) = completer.matcher.match([analysis])
        self.scorer, self._risky = Scorer(self.guard, match, None), cache(self._is_risky)
        matched = np.maximum(match.weights, 0)
        recent = 4.0 ** -ages(len(matched))
        self.weights = np.asarray(matched + RECENT_WEIGHT * recent / recent.sum(), np.float32)
        self.losses = completer.writer and completer.writer.next_sentence_losses(analysis)
        self._trrgen_probabilities = lru_cache(8)(self._ask_trrgen)

    def complete(self, typed: str, min_probability: float = MIN_PROBABILITY) -> str:
        """Return the text to add, to the end of the sentence at most, or "" when unsure."""
        if len(typed) >= self.guard.review.store.limit:
            return ""
        masked = self._masked(typed)
        begun = regex.search(rf"[^\s{UNSPACED}]*\Z", masked)
        before, part = (masked[: begun.start()], begun[0]) if begun else (masked, "")
        word = self.next_word(before, part)
        if not word or word.probability < min_probability:
            return ""
        ngrams, position, probability = self.ngrams, word.position, word.probability
        sentence = ngrams.sentence_at(position)
        units = [*UNIT.findall(before), word.text]
        start, weights = ngrams.offset[position] + len(part), self._weights(units)
        end = ngrams.offset[position] + len(word.text)
        while end < len(sentence):
            position += 1
            probability *= ngrams.predict(units, weights).probabilities[ngrams.word[position]]
            if probability < min_probability:
                break
            units.append(ngrams.words[ngrams.word[position]])
            end = ngrams.offset[position] + len(units[-1])
        return self._checked(typed, sentence[start:end].replace(NAME, self.guard.name))

    def next_word(self, before: str, part: str = "") -> Word | None:
        """Find the likeliest word after `before` that starts with `part`."""
        ngrams, units = self.ngrams, UNIT.findall(before)
        done = split(before) if units else []
        whole = done and (
            done[-1].text in ngrams.numbers or done[-1].text[-1] in STOPS or before.endswith("\n")
        )
        current = "" if whole or not done else done.pop().text
        said = [ngrams.numbers[s.text] for s in done if s.text in ngrams.numbers]
        prediction = ngrams.predict(units, self._weights(units), said)
        probabilities = prediction.probabilities
        if self.losses and probabilities.max() < TRRGEN_BELOW:
            probabilities = self._with_trrgen(prediction, tuple(done), current)
        possible = np.flatnonzero(probabilities).tolist()
        found = [word for word in possible if ngrams.words[word].startswith(part)]
        # What was typed of the word rules out the others, and most of the unseen ones.
        total = probabilities[found].sum() + max(0, 1 - probabilities.sum()) * 0.4 ** len(part)
        source: Source = "completion" if len(UNIT.findall(current)) >= BEGUN else "history"
        for word in sorted(found, key=lambda word: -probabilities[word])[:4]:
            for position in self._positions(prediction, word) if word != START else ():
                if self._suits(position, source, len(current)):
                    return Word(ngrams.words[word], float(probabilities[word] / total), position)
        return None

    def _suits(self, position: int, source: Source, typed: int) -> bool:
        """Tell whether the sentence at a position may be suggested, after `typed` characters."""
        sentence = self.ngrams.sentence_at(position)
        past = self.originals.get(sentence, sentence)
        if self.guard.rules_out(past, source):
            return False
        chosen = typed >= OWN_CHOICE * len(sentence)
        return chosen or not self._risky(past, int(self.ngrams.reply[position]))

    def _is_risky(self, sentence: str, row: int) -> bool:
        """Ask the scorer of drafts about the sentence, among the courtesies of its own reply."""
        classified = self.guard.filter.classified

        def is_courtesy(text: str) -> bool:
            return text not in classified or classified[text].kinds.argmax() == Kind.COURTESY

        if is_courtesy(sentence):
            return False
        kept = tuple(
            s
            for s in self.replies[row]
            if s.text == sentence or (is_courtesy(s.text) and not self.guard.objection(s.text))
        )
        scored = self.scorer.score([Candidate(kept, "history", "")])
        return bool(scored) and scored[0].wrong >= TOO_RISKY

    def _checked(self, typed: str, addition: str) -> str:
        """Ask the guard: harmless words can turn what was typed into a plea or a new address."""
        if not addition:
            return ""
        sentences = tuple(s._replace(text=self._masked(s.text)) for s in split(typed + addition))
        draft = self.guard.check(
            Candidate(sentences, "completion", "", evidence=typed, addition=addition)
        )
        return draft.text.removeprefix(typed) if isinstance(draft, Draft) else ""

    def _weights(self, units: Sequence[str]) -> Floats:
        return self.weights * self.ngrams.similarity(units)

    def _positions(self, prediction: Prediction, word: int) -> Iterator[int]:
        """Yield one for each sentence that has the word here, the likeliest first."""
        having = self.ngrams.word[prediction.positions] == word
        positions, shares = prediction.positions[having], prediction.shares[having]
        _, first, which = np.unique(self.ngrams.sentence[positions], True, True)
        yield from positions[first[np.argsort(-np.bincount(which, shares))[:5]]].tolist()

    def _with_trrgen(self, prediction: Prediction, done: Sentences, current: str) -> Floats:
        """Blend in TRRGen's scores for the past sentences that begin as this one does."""
        ngrams, probabilities = self.ngrams, prediction.probabilities
        next_words: dict[str, int] = {}
        near = np.abs(ngrams.offset[prediction.positions] - len(current)) <= 1
        ranked = prediction.positions[near][np.argsort(-prediction.shares[near])]
        for position in ranked[: 50 * RESCORED]:
            text, word = ngrams.sentence_at(position), ngrams.word[position]
            if word != START and text.startswith(current) and len(next_words) < RESCORED:
                next_words.setdefault(text, word)
        words = list(next_words.values())
        if len(set(words)) < 2:
            return probabilities
        by_sentence = self._trrgen_probabilities(done, tuple(next_words))
        trrgen = np.bincount(words, by_sentence, len(probabilities))
        shared = probabilities * (trrgen > 0)
        blended = probabilities + TRRGEN_WEIGHT * (shared.sum() * trrgen - shared)
        return np.asarray(blended, np.float32)

    def _ask_trrgen(self, done: Sentences, sentences: tuple[str, ...]) -> Floats:
        assert self.losses
        losses = self.losses(done, sentences)
        weights = np.exp(losses.min() - losses)
        return np.asarray(weights / weights.sum(), np.float32)

    def _masked(self, typed: str) -> str:
        name = self.guard.name
        return regex.sub(rf"\b{regex.escape(name)}\b", NAME, typed) if name else typed
