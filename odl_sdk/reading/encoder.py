"""The frozen, pretrained text encoder, which gives phrases and questions their meaning."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from odl_sdk.engines.ort import onnxruntime
from odl_sdk.errors import ModelError
from odl_sdk.reading.arrangement import Floats

BASE = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the trained part fits these very weights
MEANING = 384
_PIECES_A_WORD = 6
_MOST_WORDS = 80  # with the pieces above, within the encoder's 512 positions
_BATCH_PIECES = 1024


def session(path: Path) -> onnxruntime.InferenceSession:
    """One thread: the graphs are too small to gain from more, and no pool has to survive a fork."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _download(name: str) -> Path:
    try:
        return Path(hf_hub_download(BASE, name, revision=REVISION))
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        raise ModelError(f"cannot get {name} of {BASE} from Hugging Face (needed once): {error}") from error


def normalised(words: Sequence[str]) -> tuple[str, ...]:
    """Words as the encoder sees them. Which digits a number has says nothing about its role."""
    return tuple(re.sub(r"\d+", "0", word[:40].lower()).rstrip(":") or ":" for word in words)


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(_download("tokenizer.json")))
        self._tokenizer.no_padding()
        self._session = session(_download("onnx/model_quantized.onnx"))
        self._start, self._unknown, self._end = self._tokenizer.encode("[UNK]").ids
        self._pieces = lru_cache(maxsize=1 << 16)(self._split)

    def _split(self, word: str) -> list[int]:
        return self._tokenizer.encode(word, add_special_tokens=False).ids[:_PIECES_A_WORD] or [self._unknown]

    def vocabulary(self) -> list[str]:
        """The plain words that the encoder knows whole."""
        return sorted(word for word in self._tokenizer.get_vocab() if re.fullmatch("[a-z]{3,}", word))

    def embed(self, phrases: Sequence[Sequence[str]]) -> list[Floats]:
        """For each phrase, unit vectors: its own, then one for each word. Equal phrases are encoded once."""
        keys = [normalised(phrase) for phrase in phrases]
        parts = {key: [key[i : i + _MOST_WORDS] for i in range(0, len(key), _MOST_WORDS)] for key in keys}
        by_length = defaultdict(list)
        for part in sorted({part for cut in parts.values() for part in cut}):
            by_length[sum(len(self._pieces(word)) for word in part)].append(part)
        vectors: dict[tuple[str, ...], Floats] = {}
        for length, alike in by_length.items():
            rows = max(1, _BATCH_PIECES // length)
            for start in range(0, len(alike), rows):
                batch = alike[start : start + rows]
                vectors.update(zip(batch, self._run(batch), strict=True))
        whole = {
            key: np.vstack([vectors[first], *(vectors[part][1:] for part in rest)])
            for key, (first, *rest) in parts.items()
        }
        return [whole[key] for key in keys]

    def _run(self, phrases: list[tuple[str, ...]]) -> list[Floats]:
        """Encodes phrases that have equally many pieces, so that nothing is spent on padding."""
        pieces = [[self._pieces(word) for word in phrase] for phrase in phrases]
        ids = np.array(
            [[self._start, *(id for word in row for id in word), self._end] for row in pieces], np.int64
        )
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors = []
        for row, states in zip(pieces, self._session.run(None, inputs)[0], strict=True):
            words = np.add.reduceat(states[1:-1], np.cumsum([0, *map(len, row[:-1])]))
            sums = np.vstack([states.sum(0), words])
            vectors.append(sums / np.linalg.norm(sums, axis=1, keepdims=True))
        return vectors


@cache
def shared_encoder() -> Encoder:
    return Encoder()
