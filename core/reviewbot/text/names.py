"""Takes people's names out of past replies. Exports have no author column, so the history
itself must say which words are names and which words it can vouch for."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from reviewbot.reviews import Pair
from reviewbot.text.addressing import SIGNATURE_MARKS, Addressing, Span
from reviewbot.text.lexicon import Lexicon
from reviewbot.text.phrases import fold, says, words
from reviewbot.text.sentences import NAME, STOPS, tokenize

WORD = re.compile(r"\w+(?:['’-]\w+)*")
FIGURE = re.compile(r"\d+(?:[a-z]{0,3}|x\d+)(?:-.*)?")  # "5th", "24x7", "5-star"; not "2cool4u"
FIRST_NAME = re.compile(r"[^\W\d_]{2,14}(?:-[^\W\d_]{2,14})?")
NOT_SPOKEN = re.compile(r"(.)\1\1|[bcdfghjklmnpqrstvwxz]{5}|^[bcdfghjklmnpqrstvwxz]+$")
# Someone's name still counts as a word, like "will", when it is used this many times as often.
WORD_OVER_NAME = 4


class Names:
    def __init__(
        self, pairs: Sequence[Pair], own_name: str = "", trusted: Set[str] = frozenset()
    ) -> None:
        """`own_name` names the app, and `trusted` holds other words that name no person."""
        self.lexicon = Lexicon(list(dict.fromkeys(pair.reply.text for pair in pairs)))
        self.own = set(re.findall(r"\w+", fold(own_name))) | trusted
        self.term_from = max(4, len(pairs) // 100)
        # Each counts the reviews, or the replies, that use a word so.
        self.in_reviews: Counter[str] = Counter()
        self.lower_in_reviews: Counter[str] = Counter()
        self.as_name: Counter[str] = Counter()
        self.as_word: Counter[str] = Counter()
        self.as_thing: set[str] = set()  # after "the" or "your", where no one is addressed
        self.frames: Counter[tuple[str, ...]] = Counter()
        self.in_frame: Counter[tuple[str, ...]] = Counter()

        self.masked: dict[str, str] = {}
        self.learn(pairs)

    def learn(self, pairs: Sequence[Pair]) -> None:
        for pair in pairs:
            found = set(WORD.findall(pair.review.text.replace("’", "'")))
            self.in_reviews.update({word.lower() for word in found})
            self.lower_in_reviews.update(word for word in found if word.islower())
            self.as_name.update(WORD.findall(fold(pair.review.author)))
        for text, count in Counter(pair.reply.text for pair in pairs).items():
            self.masked[text] = self._learn(text, count)

    def _learn(self, text: str, count: int) -> str:
        reading = self._read(text)
        spans = reading.spans()
        named = {place for span in spans for place in range(span.start, span.end)}
        self.as_name.update({reading.tokens[place].key: count for place in named})
        plain = [
            place
            for place, token in enumerate(reading.tokens[: reading.closing()])
            if token.is_word and place not in named and not reading.could_address(place)
        ]
        self.as_word.update({reading.tokens[place].key: count for place in plain})
        self.as_thing.update(
            reading.tokens[p].key for p in plain if reading.at(p - 1).key in words("determiner")
        )
        for place, token in enumerate(reading.tokens):
            if token.is_word:
                frame = _frame(reading, place)
                self.frames[frame] += count
                self.in_frame[*frame, token.key] += count * (place not in named)
        return _mask(text, reading, spans)

    def mask(self, text: str) -> str:
        """Masks a text that is not part of the history."""
        reading = self._read(text)
        return _mask(text, reading, reading.spans())

    def addressee(self, text: str) -> str:
        """Return the first name by which the developer's own text addresses someone, or ""."""
        reading = self._read(text)
        return next((reading.at(span.start).text for span in self._addressees(reading)), "")

    def mask_addressees(self, text: str, author: str = "") -> str:
        """Mask those names, and any mention of the reviewer whom the text was written for."""
        reading = self._read(text)
        spans = self._addressees(reading)
        first_name, parts = self.first_name(author), set(WORD.findall(fold(author))) - words()
        for index, token in enumerate(reading.tokens):
            called = token.key in parts - self.own and reading.could_address(index)
            # "Thanks for the review" stays, though the reviewer is "Honest Review".
            spelled = token.capitalised or not self.is_word(token.key)
            masked = any(span.start <= index < span.end for span in spans)
            if (token.text == first_name or (called and spelled)) and not masked:
                spans.append(Span(index, index + 1))
        return _mask(text, reading, sorted(spans, key=lambda span: span.start))

    def _addressees(self, reading: Addressing) -> list[Span]:
        """Find only the sure cases, since the developer's own words may name any feature."""
        greeted = set(reading.greeted())

        def sure(span: Span) -> bool:
            first, before, cue = (reading.at(span.start - back) for back in range(3))
            if span.signature or not first.capitalised:
                return False
            if span in greeted:
                return True
            set_off = before.text == "," or span.start == 0 or before.key in words("thanks")
            if set_off and reading.pauses(span.end) and self._is_person(first.key):
                return True
            ends = reading.pauses(span.end) and reading.at(span.end).text != ","
            return before.text == "," and ends and cue.key in words("before_name", "thanks")

        return list(filter(sure, reading.spans()))

    def _read(self, text: str) -> Addressing:
        return Addressing(tokenize(text), self)

    def is_word(self, word: str) -> bool:
        return self.lexicon.is_word(word) or self.lower_in_reviews[word] >= self.term_from

    def is_familiar(self, word: str) -> bool:
        listed = word in words() or word in words("courtesy")
        return listed or (self.is_word(word) and self.lower_in_reviews[word] > 1)

    def is_term(self, word: str) -> bool:
        talked_of = self.in_reviews[word] >= self.term_from and not self.lexicon.is_word(word)
        return word in self.own or (talked_of and not self.lexicon.is_proper(word))

    def _is_person(self, word: str) -> bool:
        uses = self.as_word[word] + self.lower_in_reviews[word] * self.lexicon.is_word(word)
        return uses < WORD_OVER_NAME * self.as_name[word]

    def stranger_in(self, sentence: str) -> str | None:
        """A part of a masked sentence that is, or might be, someone's name."""
        if says("named", sentence) or says("introduction", sentence):
            return sentence
        reading = self._read(sentence)
        doubtful = (
            token.text
            for place, token in enumerate(reading.tokens)
            if token.is_word and not token.unspaced and not self._vouched(reading, place)
            if not self._foreign_word(reading, place, sentence)
        )
        return next(doubtful, None)

    def _foreign_word(self, reading: Addressing, place: int, sentence: str) -> bool:
        token, before = reading.tokens[place], reading.at(place - 1)
        cued = before.text == "," or before.key in words(
            "before_name", "greeting", "thanks", "title"
        )
        hailed = (cued or not place) and reading.pauses(place + 1)
        if hailed or (place and token.capitalised) or self._is_person(token.key):
            return False
        return self.lexicon.is_word_in(token.key, sentence)

    def _vouched(self, reading: Addressing, place: int) -> bool:
        token, before = reading.tokens[place], reading.at(place - 1)
        word = token.key.removesuffix("'s")
        if word in words() or word in self.own or FIGURE.fullmatch(word) or len(word) == 1:
            return True
        proper = token.capitalised and any(t.is_word for t in reading.tokens[:place])
        addresses = reading.could_address(place)
        ordinary = self.is_word(word)
        if before.key in words("title"):
            return False
        if self._is_person(word) and (token.capitalised or addresses or not ordinary):
            return False
        hailed = addresses and (before.text == "," or before.key in words("thanks", "greeting"))
        if (
            hailed
            and self.lexicon.is_proper(word)
            and not token.capitalised
            and reading.at(place + 1).text in {*STOPS, "\n"}
        ):
            return False
        # Dictionaries list many a name as a rare word, so standing where one would outweighs them.
        set_off = addresses and not self.is_familiar(word)
        if ordinary and not (token.capitalised and (set_off or self.lexicon.is_proper(word))):
            return True
        # From here on it is unknown, or it is a word and a name at once, like "Grace".
        if self.is_term(word) or (token.text.isupper() and len(word) < 5 and not addresses):
            return True
        around = (reading.at(place + step).key if step else NAME for step in range(-2, 4))
        if token.capitalised and says("about_a_person", " ".join(around)):
            return False
        # In a much-used sentence a name varies, even one that recurs; a fixed word does not.
        frame = _frame(reading, place)
        fixed = self.in_frame[*frame, token.key]
        plain = ordinary and not self.lexicon.is_proper(word)
        if fixed >= max(3, 0.8 * self.frames[frame]) and (plain or not _at_edge(reading, place)):
            return True
        if proper and addresses:
            return word in self.as_thing or self.as_word[word] > 1
        brand = before.key in words("binder") and not token.text[1:].islower()  # "on WhatsApp"
        if brand or before.key in words("determiner") or (ordinary and not (proper or addresses)):
            return True
        # One use is this sentence, and one review may be the one that it answers.
        # Reviews do not vouch for a first name, since reviewers sign theirs.
        mentions = 0 if self.lexicon.is_proper(word) and not ordinary else self.in_reviews[word]
        return self.as_word[word] > (not addresses) or mentions > 1 + addresses

    def first_name(self, author: str) -> str:
        """What to call a reviewer; nothing if the author's name does not look like a person's."""
        parts = [part for part in author.split() if fold(part).rstrip(".") not in words("title")]
        if not parts or re.search(r"[\d_@/:]|\.\w\w", author) or says("rude", author):
            return ""
        name = parts[0].rstrip(",")
        word = fold(name)
        cased = name.islower() or name.istitle() or (name.isupper() and len(name) > 2)
        if not (cased and FIRST_NAME.fullmatch(name)) or NOT_SPOKEN.search(word):
            return ""
        if word in words() or word in self.own or set(fold(author).split()) & words("not_a_name"):
            return ""
        plain_word = self.lexicon.is_word(word) and (
            not self.lexicon.is_proper(word) or self.lower_in_reviews[word] >= self.term_from
        )
        return "" if plain_word and not self._is_person(word) else name.title()


def _frame(reading: Addressing, place: int) -> tuple[str, ...]:
    return tuple(reading.at(place + offset).key for offset in (-2, -1, 1))


def _at_edge(reading: Addressing, place: int) -> bool:
    """A word that opens or closes its sentence may hail or sign, however fixed it is."""
    rest = reading.tokens[place + 1 :]
    signs = all(t.capitalised or t.key in words("team") for t in rest if t.is_word)
    opens = place == 0 and reading.could_address(place)
    return opens or (signs and not any(token.kind == "contact" for token in rest))


def _mask(text: str, reading: Addressing, spans: Sequence[Span]) -> str:
    """The reviewer's first mention becomes a slot. Further mentions and signatures go."""
    slot = next((span for span in spans if not span.signature), None)
    for span in reversed(spans):
        before, after = reading.at(span.start - 1), reading.at(span.end)
        start, end = reading.at(span.start).start, reading.at(span.end - 1).end
        led = before.text in SIGNATURE_MARKS or before.text == ","
        if span is slot:
            text = text[:start] + NAME + text[end:]
        elif not span.signature:
            text = text[: before.start if led else start].rstrip(" ") + text[end:]
        elif after.text in "\n,|-–—" and any(t.is_word for t in reading.tokens[span.end :]):
            text = text[:start] + text[after.end :].lstrip()  # the team's name stays
        else:
            stop = after.text if after.text in STOPS and before.is_word else ""
            text = text[: before.start if led else start].rstrip().rstrip(",") + stop
    return text.strip()
