"""Measures how well known issues and help articles find their reviews, on apps never trained on.

python benchmarks/matching.py DATA
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from reviewbot import Assistant, Database
from reviewbot.drafting.candidates.articles import LEADS_FROM
from reviewbot.drafting.declared import ARTICLE_FROM, Examples, HelpCentre
from reviewbot.drafting.guard import SURE_MATCH
from reviewbot.drafting.reports import DOUBT_FROM, MATCH_FROM
from reviewbot.models.arrays import Floats
from reviewbot.survey import ASKED_TOGETHER, MOST_DOUBTFUL
from reviewbot_training.experiments.problem_sheets import LIKES, Sheet, decide, read_sheets

FEWEST, COMMON = 5, 20  # reviews of a problem
NEAR = 0.6  # the cosine from which the baseline matches

Case = tuple[str, Floats, Floats]  # a row's name, each review's chance, and its label


def problem_cases(assistant: Assistant, sheet: Sheet) -> Iterator[Case]:
    rows, texts = assistant.read(sheet.reviews), [review.text for review in sheet.reviews]
    vectors = assistant.encoder.encode(texts)

    def chances(like: str, yes: Sequence[int] = (), no: Sequence[int] = ()) -> Floats:
        examples = Examples(assistant.read, [like], [texts[i] for i in yes], [texts[i] for i in no])
        return np.array(examples.chances(assistant.matcher, sheet.reviews, rows))

    for problem, labels in zip(sheet.problems, sheet.reports, strict=True):
        for wording in LIKES if np.nansum(labels) >= FEWEST else ():
            first = chances(like := problem[wording])
            yield "One example", first, labels
            yield f"One example: {wording.replace('_', ' ')}", first, labels
            if np.nansum(labels) >= COMMON:
                yield f"One example, of a problem with {COMMON} reviews or more", first, labels
            yes, no = decide(first, labels, ASKED_TOGETHER, MOST_DOUBTFUL)
            later = chances(like, yes, no)
            later[yes + no] = labels[yes + no]
            yield "After five decisions, those five included", later, labels
            cosines = vectors @ assistant.encoder.encode([like])[0]
            yield f"The encoder's cosine from {NEAR}", (cosines >= NEAR).astype("f"), labels


def article_case(assistant: Assistant, sheet: Sheet) -> tuple[Floats, Floats, int]:
    """Return each review's best article's chance and label, and how many have an answer."""
    centre = HelpCentre(sheet.articles, assistant.matcher, assistant.read)
    analyses, rows = assistant.analyser.analyse(sheet.reviews), assistant.read(sheet.reviews)
    found = [
        (best[0][1], labels[sheet.articles.index(best[0][0])])
        for analysis, row, labels in zip(analyses, rows, sheet.answers.T, strict=True)
        if (best := centre.match(analysis, row))
    ]
    chances, labels = np.array(found).T
    return chances, labels, int((sheet.answers == 1).any(0).sum())


def cell(chances: Floats, labels: Floats, true: float, threshold: float) -> str:
    """Borderline reviews count neither way."""
    taken = labels[chances >= threshold]
    return f"{np.nanmean(taken):.2f}, {np.nansum(taken) / true:.2f}"


def main(data: Path) -> None:
    sheets = [
        each for each in read_sheets(data, Path(__file__).with_name("labels")) if each.is_test
    ]
    cases = defaultdict(list)
    with tempfile.TemporaryDirectory() as home, Database(Path(home)) as database:
        assistant = Assistant(database)
        for name, *case in (c for each in sheets for c in problem_cases(assistant, each)):
            cases[name].append(case)
        by_article = {s.name: article_case(assistant, s) for s in sheets if s.articles}
    print(f"{len(cases['One example']) // len(LIKES)} problems. Precision, recall:\n")
    print('| | "Ready" | Leads | Leads or is shown as doubtful |\n|---|---|---|---|')
    for name in sorted(cases):
        chances, labels = map(np.concatenate, zip(*cases[name], strict=True))
        limits = (SURE_MATCH, MATCH_FROM, DOUBT_FROM)
        print(f"| {name} |", *(f"{cell(chances, labels, np.nansum(labels), t)} |" for t in limits))
    print('\n| Articles | Reviews that one answers | "Ready" | Leads | Offered at all |')
    for name, found in by_article.items():
        limits = (SURE_MATCH, LEADS_FROM, ARTICLE_FROM)
        print(f"| {name} | {found[2]} |", *(f"{cell(*found, each)} |" for each in limits))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
