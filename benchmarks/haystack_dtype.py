"""Times the baseline's encoder in each dtype, and prints the texts a second as JSON.

The encoder's own dtype is bfloat16, which is several times slower than float32 on a CPU without instructions
for it. This module runs in the baseline's virtual environment.
"""

import json
import sys

from sentence_transformers import SentenceTransformer

from benchmarks import timing

DTYPES = ("float32", "bfloat16")
# Each has 200 words, as a passage of Haystack's `DocumentSplitter` does.
TEXTS = [f"O acusado {n} negociou ações antes da divulgação de fato. " * 20 for n in range(8)]


def measure_rate(encoder: str, dtype: str) -> float:
    name, _, revision = encoder.partition("@")
    model = SentenceTransformer(name, revision=revision or None, model_kwargs={"dtype": dtype})
    model.encode(TEXTS[:1])
    return len(TEXTS) / min(timing.measure_seconds(lambda: model.encode(TEXTS)) for _ in range(2))


if __name__ == "__main__":
    print(json.dumps({dtype: measure_rate(sys.argv[1], dtype) for dtype in DTYPES}))
