r"""Trains the adapter that teaches flan-t5-base to write a reply's opening.

python -m reviewbot_training.experiments.train_opener DATA benchmarks/labels/openings.tsv \
    CHECKPOINTS core/reviewbot/models/weights/opener.safetensors

Run it again to resume from the last checkpoint. It needs the `train` extra.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file
from sentencepiece import SentencePieceProcessor
from transformers import (
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    T5ForConditionalGeneration,
    Trainer,
    TrainingArguments,
)
from transformers.trainer_utils import get_last_checkpoint

from reviewbot.models.download import OPENER_BASE
from reviewbot.models.opener import PIECES, source_pieces
from reviewbot.reviews import Review
from reviewbot_training.experiments import datasets

NO_POINT = "none"  # what it learns to write for a review that has none
RANK = 16  # 14 MB in half precision
HELD_BACK = 200
# Examples with no category, for the apps whose profile names none.
NO_CATEGORY = 0.3


@dataclass(frozen=True)
class Example:
    review: Review
    category: str
    opening: str  # empty where the review has no point to name


def read_examples(data: Path, labels: Path) -> list[Example]:
    """Join the openings to their reviews, and add those that come with the data."""
    openings = {row["key"]: row["opening"] for row in datasets.table_rows(labels)}
    examples = {}
    for name in ("play_votes.jsonl.gz", "pairs.jsonl.gz", "openings.jsonl"):
        for row in datasets.records(data / name):
            review = Review(row["text"], row["rating"], row["app"])
            key = datasets.key_of(review)
            if (opening := row.get("opening", openings.get(key))) is not None:
                examples[key] = Example(review, row["category"] or "", opening)
    return list(examples.values())


def main(data: Path, labels: Path, checkpoints: Path, output: Path) -> None:
    base = OPENER_BASE.folder()
    pieces = SentencePieceProcessor(model_file=str(base / PIECES))
    chance = random.Random(0)
    examples = read_examples(data, labels)
    chance.shuffle(examples)
    rows = [
        {
            "input_ids": pieces.piece_to_id(
                source_pieces(
                    pieces,
                    example.review,
                    "" if chance.random() < NO_CATEGORY else example.category,
                )
            ),
            "labels": pieces.encode(example.opening or NO_POINT, add_eos=True),
        }
        for example in examples
    ]
    torch.manual_seed(0)
    # Dropout is slow on a CPU, and so short a run does not need it.
    t5 = T5ForConditionalGeneration.from_pretrained(
        base,
        dtype=torch.bfloat16,
        dropout_rate=0.0,
        dense_act_fn="gelu_pytorch_tanh",
        attn_implementation="eager",
    )
    # With alpha equal to the rank, `convert` needs no scale.
    model = get_peft_model(t5, LoraConfig(r=RANK, lora_alpha=RANK, target_modules="all-linear"))
    arguments = TrainingArguments(
        str(checkpoints),
        num_train_epochs=1.5,
        per_device_train_batch_size=16,
        learning_rate=1.5e-3,
        warmup_steps=40,
        bf16=True,
        use_cpu=not torch.cuda.is_available(),
        train_sampling_strategy="group_by_length",
        eval_strategy="steps",
        eval_steps=0.25,
        logging_steps=20,
        save_steps=100,
        save_total_limit=2,
        label_names=["labels"],
    )
    trainer = Trainer(
        model,
        arguments,
        DataCollatorForSeq2Seq(AutoTokenizer.from_pretrained(base)),
        rows[HELD_BACK:],
        rows[:HELD_BACK],
    )
    with disable_input_dtype_casting(model):  # autocast would only cast them back
        trainer.train(resume_from_checkpoint=get_last_checkpoint(checkpoints))
    weights = {name: value.half() for name, value in get_peft_model_state_dict(model).items()}
    save_file(weights, output)
    output.chmod(0o644)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
