"""Compares the offline estimate with real tokenizers: `python -m bench.tokens`.

Needs `pip install 'tokenizers<0.23' huggingface_hub`, and downloads three tokenizer files.
"""

import base64
import gettext
import json
import random
import uuid
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from pydoc_data.topics import topics

from tokenizers import Tokenizer

from chat.core.tokens import estimate_text

TOKENIZERS = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct", "FacebookAI/xlm-roberta-base"]
LOCALES = {
    "German": "de",
    "Turkish": "tr",
    "Russian": "ru",
    "Arabic": "ar",
    "Hindi": "hi",
    "Chinese": "zh_Hans",
}
SAMPLE, SAMPLES = 1000, 20


def translated(locale: str) -> str:
    """The sentences of Django's own translations."""
    sentences = []
    for path in sorted(Path(find_spec("django").origin).parent.rglob(f"{locale}/LC_MESSAGES/django.mo")):
        with path.open("rb") as file:
            catalog = gettext.GNUTranslations(file)._catalog
        sentences += [text for key, text in catalog.items() if len(key) > 30 and "%" not in text]
    return " ".join(sentences)


def texts() -> Iterator[tuple[str, str]]:
    chance = random.Random(1)
    yield "English", " ".join(" ".join(topics.values()).split())
    yield "Python", Path(find_spec("argparse").origin).read_text()
    rows = [{"id": str(uuid.UUID(int=chance.getrandbits(128))), "price": chance.random()} for _ in range(400)]
    yield "JSON", json.dumps(rows)
    yield "base64", base64.b64encode(chance.randbytes(20_000)).decode()
    yield "hex", chance.randbytes(20_000).hex()
    for name, locale in LOCALES.items():
        yield name, translated(locale)


def main() -> None:
    tokenizers = [Tokenizer.from_pretrained(name) for name in TOKENIZERS]
    print("| text |", " | ".join(name.split("/")[1] for name in TOKENIZERS), "|\n|---|---|---|---|")
    for name, text in texts():
        starts = range(0, len(text) - SAMPLE, max(SAMPLE, len(text) // SAMPLES))
        samples, cells = [text[start : start + SAMPLE] for start in starts], []
        estimates = [estimate_text(sample) for sample in samples]
        for tokenizer in tokenizers:
            counts = [len(tokenizer.encode(sample, add_special_tokens=False)) for sample in samples]
            lowest = min(estimate / count for estimate, count in zip(estimates, counts, strict=True))
            cells.append(f"{sum(estimates) / sum(counts):.2f} ({lowest:.2f})")
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
