r"""Trains the model that tells whether a reply suits a review, and tests it.

python -m reviewbot_training.experiments.train_suitability DATA benchmarks/labels HOME \
    core/reviewbot/models/weights/suitability.safetensors

HOME is a scratch folder, which keeps the vectors for the next run.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reviewbot import Assistant, Database
from reviewbot.drafting.candidates import starters
from reviewbot.drafting.draft import Candidate, Opening
from reviewbot.drafting.features import features
from reviewbot.drafting.openings import judge
from reviewbot.drafting.pipeline import Pipeline
from reviewbot.drafting.voice import filled_profile
from reviewbot.models.suitability import Suitability
from reviewbot.profile import Contacts, History, Rules
from reviewbot.reviews import Review, digest
from reviewbot.text.sentences import Sentence
from reviewbot.triage.analysis import Analysis
from reviewbot_training.experiments.datasets import key_of, table_rows
from reviewbot_training.experiments.judges import Judged, train, written_in
from reviewbot_training.experiments.slices import slices

Row = dict[str, str]


def read_judged(assistant: Assistant, data: Path, path: Path) -> Iterator[Judged]:
    by_key = defaultdict(list)
    for row in table_rows(path):
        by_key[row["key"]].append(row)
    for history, inbox in slices(data).values():
        by_size = defaultdict(list)
        for key, review in {key_of(review): review for review in inbox}.items():
            for row in by_key.get(key, ()):
                by_size[row["history"]].append((review, row))
        for size, rows in by_size.items():
            newest = history.pairs[len(history.pairs) - int(size) :] if size else history.pairs
            yield from _judged(assistant, replace(history, pairs=newest), rows)


def pipeline_for(assistant: Assistant, history: History) -> Pipeline:
    """Build a pipeline with no TRRGen of its own, and the contacts that `finetune` would find."""
    voice = assistant.histories.voice(history)
    voice.filter.contacts = Contacts(Rules(profile=filled_profile(voice)))
    return Pipeline(voice, assistant.histories.embed(history.pairs), None)


def _judged(
    assistant: Assistant, history: History, rows: Sequence[tuple[Review, Row]]
) -> Iterator[Judged]:
    """Find each judged reply's sentences. Skip one that has a sentence which is now set aside."""
    pipeline = pipeline_for(assistant, history)
    known = pipeline.voice.filter
    built_in = {s.text for part in starters.all_sentences(known.contacts) for s in part}
    texts = {digest(text)[:8]: text for text in pipeline.voice.sentences | built_in}
    reviews = list(dict.fromkeys(review for review, _ in rows))
    scorers = dict(zip(reviews, pipeline.scorers(assistant.analyser.analyse(reviews)), strict=True))
    for review, row in rows:
        keys, scorer = row["sentences"].replace(",", " ").split(), scorers[review]
        if not texts.keys() >= {*keys}:
            continue
        analysis, sentences = scorer.guard.analysis, [texts[key] for key in keys]
        known.read(sentences)
        if opening := _opening(assistant, analysis, row):
            sentences.insert(0, opening.text)
            opening = replace(opening, worded=opening.text)
        candidate = Candidate(tuple(map(Sentence, sentences)), "history", "", opening=opening)
        (found,) = features([candidate], analysis, known.classified, scorer.match)
        yield Judged(history.app, found, row["verdict"])


def _opening(assistant: Assistant, analysis: Analysis, row: Row) -> Opening | None:
    if row["losses"]:
        return judge([(analysis, written_in(row))], assistant.encoder)[0]
    built_in = {"subject": starters.subject_opening, "plain": starters.plain_opening}
    return built_in[row["opening"]](analysis, "en") if row["opening"] else None


def main(data: Path, labels: Path, home: Path, output: Path) -> None:
    home.mkdir(exist_ok=True)
    with Database(home) as database:
        train(Suitability, read_judged(Assistant(database), data, labels / "verdicts.tsv"), output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
