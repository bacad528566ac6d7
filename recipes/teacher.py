"""Fine-tune a transformer with a head for each task, then label tweets with it. Both resume."""

import argparse
import re
import time
from pathlib import Path

import emoji
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from recipes.corpus import TASKS, load_corpus, shards
from tweetsent.atomic import replacing
from tweetsent.data.splits import bundled_splits
from tweetsent.text.cleaning import HASHTAG, LINK, MENTION, normalise, split_hashtag

CHECKPOINT = "FacebookAI/roberta-base"
BATCH_SIZE = 32
MAX_TOKENS = 72
LABELLING_TOKENS = 1536
LEARNING_RATE = 4e-5
FROZEN_LAYERS = 3  # The lowest layers hardly move in one epoch, and cost as much as the others.
PASSES = {"sentiment": 1, "offensive": 2}
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A processor without instructions for bfloat16 runs it many times slower than float32.
BFLOAT16 = DEVICE == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)


def spell_out(text: str) -> str:
    """Rewrite hashtags and emoji as words, which a model pretrained on prose understands."""
    text = MENTION.sub("@user", LINK.sub("", normalise(text)))
    text = re.sub(r"(@user\s*){2,}", "@user ", text)
    text = HASHTAG.sub(lambda tag: " # " + " ".join(split_hashtag(tag[1])), text)
    text = emoji.replace_emoji(text, lambda _, data: f" ({data['en'][1:-1].replace('_', ' ')})")
    text = re.sub(r"( \([^()]+\))\1+", r"\1", text)
    return " ".join(text.split())


class Teacher(torch.nn.Module):
    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        # Dropout is slow on a CPU, and one or two passes leave little to regularise.
        self.encoder = AutoModel.from_pretrained(
            checkpoint,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        width = self.encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict(
            {task: torch.nn.Linear(width, len(classes)) for task, classes in TASKS.items()}
        )

    def encode(self, texts: list[str]) -> list[list[int]]:
        spelled = [spell_out(text) for text in texts]
        return self.tokenizer(spelled, truncation=True, max_length=MAX_TOKENS)["input_ids"]

    def forward(self, rows: list[list[int]]) -> torch.Tensor:
        """The mean of the last layer's states, one vector for each tweet."""
        pad = self.tokenizer.pad_token_id
        tensors = [torch.tensor(row) for row in rows]
        ids = torch.nn.utils.rnn.pad_sequence(tensors, True, pad).to(DEVICE)
        mask = ids != pad
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def schedule(teacher: Teacher) -> list[tuple[str, list[list[int]], list[int]]]:
    """Every training batch in order: one task and similar lengths in each, the tasks mixed."""
    rng = np.random.default_rng(0)
    timed = []
    for task, classes in TASKS.items():
        tweets = bundled_splits(task).train
        rows = teacher.encode(tweets["text"].tolist())
        targets = [classes.index(label) for label in tweets["label"]]
        for lap in range(PASSES[task]):
            order = np.argsort([len(row) + rng.uniform(0, 2) for row in rows])
            for batch in np.array_split(order, len(order) // BATCH_SIZE):
                moment = (lap + rng.random()) / PASSES[task]
                timed.append((moment, task, [rows[i] for i in batch], [targets[i] for i in batch]))
    return [batch[1:] for batch in sorted(timed)]


def save_atomically(state: object, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as stream:
        torch.save(state, stream)


def train(checkpoint: str, folder: Path) -> Teacher:
    """The fine-tuned teacher, trained from wherever the last attempt stopped."""
    torch.manual_seed(0)
    teacher = Teacher(checkpoint).to(DEVICE)
    finished, progress = folder / "teacher.pt", folder / "teacher-progress.pt"
    if finished.exists():
        teacher.load_state_dict(torch.load(finished, map_location=DEVICE))
        return teacher

    for frozen in (teacher.encoder.embeddings, teacher.encoder.encoder.layer[:FROZEN_LAYERS]):
        frozen.requires_grad_(False)
    weights = [weight for weight in teacher.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, LEARNING_RATE, fused=True)
    first_step = 0
    if progress.exists():
        first_step, teacher_state, optimizer_state = torch.load(progress, map_location=DEVICE)
        teacher.load_state_dict(teacher_state)
        optimizer.load_state_dict(optimizer_state)

    batches = schedule(teacher)
    started, losses = time.monotonic(), []
    for step, (task, rows, targets) in enumerate(batches[first_step:], first_step + 1):
        done = step / len(batches)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(done / 0.06, (1 - done) / 0.94)
        with torch.autocast(DEVICE, torch.bfloat16, enabled=BFLOAT16):
            vectors = teacher(rows)
        logits = teacher.heads[task](vectors)
        loss = torch.nn.functional.cross_entropy(logits, torch.tensor(targets, device=DEVICE))
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 20 == 0:
            seconds = time.monotonic() - started
            print(f"{step}/{len(batches)} loss {np.mean(losses[-20:]):.3f} {seconds:.0f} s")
        if step % 300 == 0:
            save_atomically((step, teacher.state_dict(), optimizer.state_dict()), progress)
    save_atomically(teacher.state_dict(), finished)
    progress.unlink(missing_ok=True)
    return teacher


@torch.inference_mode()
def label(teacher: Teacher, texts: list[str]) -> dict[str, np.ndarray]:
    """Each head's logits, and the vectors that the heads read."""
    teacher.encoder.to(torch.bfloat16 if BFLOAT16 else torch.float32).eval()
    rows = teacher.encode(texts)
    lengths = np.array([len(row) for row in rows])
    order = np.argsort(lengths, kind="stable")
    batch_of = np.cumsum(lengths[order]) // LABELLING_TOKENS
    vectors = torch.empty(len(rows), teacher.encoder.config.hidden_size, device=DEVICE)
    for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1):
        vectors[batch] = teacher([rows[i] for i in batch])
    logits = {task: head(vectors).cpu().numpy() for task, head in teacher.heads.items()}
    return logits | {"vectors": vectors.half().cpu().numpy()}


def label_corpus(teacher: Teacher, folder: Path) -> None:
    """Label the corpus a shard at a time, skipping the shards that are done."""
    for path, texts in shards(load_corpus(folder), folder).items():
        if not path.exists():
            started = time.monotonic()
            with replacing(path) as draft:
                np.savez(draft, allow_pickle=False, **label(teacher, texts))
            print(f"{path.name}: {len(texts) / (time.monotonic() - started):.0f} texts/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checkpoint", default=CHECKPOINT)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    label_corpus(train(arguments.checkpoint, arguments.folder), arguments.folder)
