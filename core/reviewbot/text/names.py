"""Removes people's names from past replies.

Exports have no author column, so names are told from ordinary words by how the history uses them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from reviewbot.reviews import Pair
from reviewbot.text.addressing import SIGNATURE_MARKS, Addressing, Span
from reviewbot.text.lexicon import Lexicon, is_first_name
from reviewbot.text.phrases import fold, says, words
from reviewbot.text.sentences import NAME, STOPS, split, tokenize

WORD = re.compile(r"\w+(?:['’-]\w+)*")
NUMBER = re.compile(r"\d+(?:[a-z]{0,3}|x\d+)(?:-.*)?")  # "5th", "24x7", "5-star"; not "2cool4u"
FIRST_NAME = re.compile(r"[^\W\d_]{2,14}(?:-[^\W\d_]{2,14})?")
UNPRONOUNCEABLE = re.compile(r"(.)\1\1|[bcdfghjklmnpqrstvwxz]{5}|^[bcdfghjklmnpqrstvwxz]+$")
# Play's name for a reviewer who has none, in any language.
ANONYMOUS = re.compile(
    r"(?:A |Ein )Google[ -](?:[Uu]ser|Nutzer)|Google ?(?:사용자|ユーザー|用户)|Pengguna Google"
    r"|(?:Un|Um) (?:usu[aá]rio d[eo]|utilisateur de|utente) Google|Пользователь Google"
)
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
        # Each counts the reviews, or the replies, that use a word in that way.
        self.in_reviews: Counter[str] = Counter()
        self.lower_in_reviews: Counter[str] = Counter()
        self.as_name: Counter[str] = Counter()
        self.as_word: Counter[str] = Counter()
        self.as_noun: set[str] = set()  # after "the" or "your", where no one is addressed
        self.contexts: Counter[tuple[str, ...]] = Counter()
        self.in_context: Counter[tuple[str, ...]] = Counter()
        self.variants: dict[int, set[str]] = defaultdict(set)

        self.masked: dict[str, str] = {}
        self.learn(pairs)

    def learn(self, pairs: Sequence[Pair]) -> None:
        for pair in pairs:
            found = set(WORD.findall(pair.review.text.replace("’", "'")))
            self.in_reviews.update({word.lower() for word in found})
            self.lower_in_reviews.update(word for word in found if word.islower())
            self.as_name.update(WORD.findall(fold(pair.review.author)))
        authors = {pair.reply.text: pair.review.author for pair in pairs}
        for text, count in Counter(pair.reply.text for pair in pairs).items():
            self.masked[text] = self._learn(self._without_author(text, authors[text]), count)
            self._learn_variants(self.masked[text])

    def _without_author(self, text: str, author: str) -> str:
        """Put the slot in place of the reviewer's whole name or first name, wherever it stands."""
        for name in (author.strip(), self.first_name(author)):
            parts = WORD.findall(fold(name))
            ordinary = all(self.is_familiar(part) or part in self.own for part in parts)
            if len(name) > 2 and not ordinary:
                text = re.sub(rf"(?<![\w@./]){re.escape(name)}(?![\w@'’])", NAME, text)
        return ANONYMOUS.sub(NAME, text)

    def _learn_variants(self, masked: str) -> None:
        """Count a capitalised word as a name if another stands in its place in a like sentence."""
        for sentence in split(masked):
            tokens = tokenize(sentence.text)
            keys = [token.key for token in tokens]
            for index, token in enumerate(tokens[1:], 1):
                if token.text.istitle() and len(tokens) > 3 and not self.is_familiar(token.key):
                    variants = self.variants[hash((*keys[:index], NAME, *keys[index + 1 :]))]
                    variants.add(token.key)
                    if len(variants) > 1:
                        self.as_name.update(word for word in variants if word not in self.as_name)

    def _learn(self, text: str, count: int) -> str:
        parsed = self._parse(text)
        spans = parsed.spans()
        named = {index for span in spans for index in range(span.start, span.end)}
        self.as_name.update({parsed.tokens[index].key: count for index in named})
        plain = [
            index
            for index, token in enumerate(parsed.tokens[: parsed.closing_start()])
            if token.is_word and index not in named and not parsed.could_address(index)
        ]
        self.as_word.update({parsed.tokens[index].key: count for index in plain})
        self.as_noun.update(
            parsed.tokens[i].key for i in plain if parsed.at(i - 1).key in words("determiner")
        )
        for index, token in enumerate(parsed.tokens):
            if token.is_word:
                context = _context(parsed, index)
                self.contexts[context] += count
                if index not in named:
                    self.in_context[*context, token.key] += count
        return _mask(text, parsed, spans)

    def mask(self, text: str) -> str:
        """Mask a text that is not part of the history."""
        parsed = self._parse(text)
        return _mask(text, parsed, parsed.spans())

    def addressee(self, text: str) -> str:
        """Return the first name by which the developer's own text addresses someone, or ""."""
        parsed = self._parse(text)
        return next((parsed.at(span.start).text for span in self._addressees(parsed)), "")

    def mask_addressees(self, text: str, author: str = "") -> str:
        """Mask those names, and any mention of the reviewer whom the text was written for."""
        parsed = self._parse(text)
        spans = self._addressees(parsed)
        first_name, parts = self.first_name(author), set(WORD.findall(fold(author))) - words()
        for index, token in enumerate(parsed.tokens):
            addressed = token.key in parts - self.own and parsed.could_address(index)
            # "Thanks for the review" stays, though the reviewer is "Honest Review".
            spelled = token.capitalised or not self.is_word(token.key)
            masked = any(span.start <= index < span.end for span in spans)
            if (token.text == first_name or (addressed and spelled)) and not masked:
                spans.append(Span(index, index + 1))
        return _mask(text, parsed, sorted(spans, key=lambda span: span.start))

    def _addressees(self, parsed: Addressing) -> list[Span]:
        """Find only the certain cases, since the developer's own words may name any feature."""
        greeted = set(parsed.greeted_names())

        def is_certain(span: Span) -> bool:
            first, before, cue = (parsed.at(span.start - back) for back in range(3))
            if span.signature or not first.capitalised:
                return False
            if span in greeted:
                return True
            separated = before.text == "," or span.start == 0 or before.key in words("thanks")
            if separated and parsed.is_pause(span.end) and self._is_person(first.key):
                return True
            ends = parsed.is_pause(span.end) and parsed.at(span.end).text != ","
            return before.text == "," and ends and cue.key in words("before_name", "thanks")

        return list(filter(is_certain, parsed.spans()))

    def _parse(self, text: str) -> Addressing:
        return Addressing(tokenize(text), self)

    def is_word(self, word: str) -> bool:
        return self.lexicon.is_word(word) or self.lower_in_reviews[word] >= self.term_from

    def is_familiar(self, word: str) -> bool:
        listed = word in words() or word in words("courtesy")
        return listed or (self.is_word(word) and self.lower_in_reviews[word] > 1)

    def is_term(self, word: str) -> bool:
        frequent = self.in_reviews[word] >= self.term_from and not self.lexicon.is_word(word)
        return word in self.own or (frequent and not is_first_name(word))

    def _is_person(self, word: str) -> bool:
        uses = self.as_word[word]
        if self.lexicon.is_word(word):
            uses += self.lower_in_reviews[word]
        return uses < WORD_OVER_NAME * self.as_name[word]

    def stranger_in(self, sentence: str) -> str | None:
        """Return a part of a masked sentence that is, or might be, someone's name."""
        if says("named", sentence) or says("introduction", sentence):
            return sentence
        parsed = self._parse(sentence)
        doubtful = (
            token.text
            for index, token in enumerate(parsed.tokens)
            if token.is_word and not token.unspaced and not self._is_known_word(parsed, index)
            if not self._is_foreign_word(parsed, index, sentence)
        )
        return next(doubtful, None)

    def _is_foreign_word(self, parsed: Addressing, index: int, sentence: str) -> bool:
        token, before = parsed.tokens[index], parsed.at(index - 1)
        cued = before.text == "," or before.key in words(
            "before_name", "greeting", "thanks", "title"
        )
        greeted = (cued or index == 0) and parsed.is_pause(index + 1)
        if greeted or (index > 0 and token.capitalised) or self._is_person(token.key):
            return False
        return self.lexicon.is_word_in(token.key, sentence)

    def _is_known_word(self, parsed: Addressing, index: int) -> bool:
        """Tell whether a dictionary or the history shows that a word is not a name."""
        token, before = parsed.tokens[index], parsed.at(index - 1)
        word = token.key.removesuffix("'s")
        if word in words() or word in self.own or NUMBER.fullmatch(word) or len(word) == 1:
            return True
        proper = token.capitalised and any(t.is_word for t in parsed.tokens[:index])
        name_position = parsed.could_address(index)
        ordinary = self.is_word(word)
        if before.key in words("title"):
            return False
        if self._is_person(word) and (token.capitalised or name_position or not ordinary):
            return False
        greeted = name_position and (
            before.text == "," or before.key in words("thanks", "greeting")
        )
        if (
            greeted
            and is_first_name(word)
            and not token.capitalised
            and parsed.at(index + 1).text in {*STOPS, "\n"}
        ):
            return False
        # Dictionaries list many names as rare words, so a name's position outweighs them.
        separated = name_position and not self.is_familiar(word)
        if ordinary and not (token.capitalised and (separated or is_first_name(word))):
            return True
        # From here on it is unknown, or it is a word and a name at once, like "Grace".
        if self.is_term(word) or (token.text.isupper() and len(word) < 5 and not name_position):
            return True
        around = (parsed.at(index + step).key if step else NAME for step in range(-2, 4))
        if token.capitalised and says("about_a_person", " ".join(around)):
            return False
        # In a common sentence, an ordinary word is always the same and a name varies.
        context = _context(parsed, index)
        fixed = self.in_context[*context, token.key]
        plain = ordinary and not is_first_name(word)
        if fixed >= max(3, 0.8 * self.contexts[context]) and (plain or not _at_edge(parsed, index)):
            return True
        if proper and name_position:
            return word in self.as_noun or self.as_word[word] > 1
        brand = before.key in words("binder") and not token.text[1:].islower()  # "on WhatsApp"
        if (
            brand
            or before.key in words("determiner")
            or (ordinary and not (proper or name_position))
        ):
            return True
        # One use is this sentence, and one review may be the one that it answers.
        # A first name in reviews proves nothing, since reviewers sign with theirs.
        mentions = 0 if is_first_name(word) and not ordinary else self.in_reviews[word]
        if name_position:
            return self.as_word[word] > 0 or mentions > 2
        return self.as_word[word] > 1 or mentions > 1

    def first_name(self, author: str) -> str:
        """Return the name to greet a reviewer by, or "" if it does not look like a person's."""
        parts = [part for part in author.split() if fold(part).rstrip(".") not in words("title")]
        if not parts or re.search(r"[\d_@/:]|\.\w\w", author) or says("rude", author):
            return ""
        name = parts[0].rstrip(",")
        word = fold(name)
        cased = name.islower() or name.istitle() or (name.isupper() and len(name) > 2)
        if not (cased and FIRST_NAME.fullmatch(name)) or UNPRONOUNCEABLE.search(word):
            return ""
        if word in words() or word in self.own or set(fold(author).split()) & words("not_a_name"):
            return ""
        plain_word = self.lexicon.is_word(word) and (
            not is_first_name(word) or self.lower_in_reviews[word] >= self.term_from
        )
        return "" if plain_word and not self._is_person(word) else name.title()


def _context(parsed: Addressing, index: int) -> tuple[str, ...]:
    """Return the two tokens before a word and the one after it."""
    return tuple(parsed.at(index + offset).key for offset in (-2, -1, 1))


def _at_edge(parsed: Addressing, index: int) -> bool:
    """Tell whether a word opens or closes its sentence, where even a fixed one may be a name."""
    rest = parsed.tokens[index + 1 :]
    signs = all(t.capitalised or t.key in words("team") for t in rest if t.is_word)
    opens = index == 0 and parsed.could_address(index)
    return opens or (signs and not any(token.kind == "contact" for token in rest))


def _mask(text: str, parsed: Addressing, spans: Sequence[Span]) -> str:
    """Replace the reviewer's first mention with a slot, and remove other names."""
    slot = next((span for span in spans if not span.signature), None)
    for span in reversed(spans):
        before, after = parsed.at(span.start - 1), parsed.at(span.end)
        start, end = parsed.at(span.start).start, parsed.at(span.end - 1).end
        after_mark = before.text in SIGNATURE_MARKS or before.text == ","
        if span is slot:
            text = text[:start] + NAME + text[end:]
        elif not span.signature:
            text = text[: before.start if after_mark else start].rstrip(" ") + text[end:]
        elif after.text in "\n,|-–—" and any(t.is_word for t in parsed.tokens[span.end :]):
            text = text[:start] + text[after.end :].lstrip()  # the team's name stays
        else:
            stop = after.text if after.text in STOPS and before.is_word else ""
            text = text[: before.start if after_mark else start].rstrip().rstrip(",") + stop
    return text.strip()
