"""General engines that write a layout as text, on a decoder of our size with random weights.

They sample five tokens an element after a one-token prompt. They apply no masks and parse nothing,
so they do less than a user would need.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from odl_sdk.model_folder import ModelConfig

VOCABULARY = 4160
TOKENS_PER_ELEMENT = 5
MOST_WEIGHTS = 5_000_000  # a larger model of ours must not flatter the ratio by slowing the peers
POSITIONS = 512

Writer = Callable[[int, int], object]  # writes so many pages of so many elements


@dataclass(frozen=True)
class PeerShape:
    """A GPT-2 decoder whose input and output share the vocabulary's weights."""

    width: int
    heads: int
    layers: int
    feed_forward: int

    @classmethod
    def like(cls, config: ModelConfig) -> "PeerShape":
        width = min(config.shape.width, 256)
        budget = min(config.parameters, MOST_WEIGHTS) - VOCABULARY * width
        layers = max(1, round(budget / (12 * width**2)))
        feed_forward = (budget // layers - 4 * width**2) // (2 * width)
        return cls(width, width // 64, layers, max(32, feed_forward // 32 * 32))

    @property
    def weights(self) -> int:
        return self.width * (VOCABULARY + self.layers * (4 * self.width + 2 * self.feed_forward))


def _save_for_ctranslate2(shape: PeerShape, folder: str) -> None:
    from ctranslate2.specs import TransformerDecoderModelSpec

    rng, width = np.random.default_rng(0), shape.width

    def random(*size: int) -> Any:
        return 0.02 * rng.standard_normal(size, np.float32)

    spec = TransformerDecoderModelSpec.from_config(shape.layers, shape.heads)
    decoder = spec.decoder
    decoder.embeddings.weight = decoder.projection.weight = random(VOCABULARY, width)
    decoder.position_encodings.encodings = random(POSITIONS, width)
    norms = [decoder.layer_norm]
    for layer in decoder.layer:
        layer.self_attention.linear[0].weight = random(3 * width, width)
        layer.self_attention.linear[1].weight = random(width, width)
        layer.ffn.linear_0.weight = random(shape.feed_forward, width)
        layer.ffn.linear_1.weight = random(width, shape.feed_forward)
        norms += [layer.self_attention.layer_norm, layer.ffn.layer_norm]
    for norm in norms:
        norm.gamma, norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)
    spec.register_vocabulary(["<s>", "</s>", "<unk>", *map(str, range(VOCABULARY - 3))])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(folder)


def ctranslate2_writer(shape: PeerShape, threads: int) -> Writer:
    import ctranslate2

    with tempfile.TemporaryDirectory() as folder:
        _save_for_ctranslate2(shape, folder)
        # A model this small gains more from a worker a core than from splitting each product.
        generator = ctranslate2.Generator(folder, compute_type="int8", inter_threads=threads, intra_threads=1)

    def write(pages: int, elements: int) -> list[list[int]]:
        results = generator.generate_batch(
            [["<s>"]] * pages,
            max_batch_size=-(-pages // threads),
            max_length=TOKENS_PER_ELEMENT * elements,
            min_length=TOKENS_PER_ELEMENT * elements,
            include_prompt_in_result=False,
            sampling_topk=0,
        )
        return [result.sequences_ids[0] for result in results]

    return write


def transformers_writer(shape: PeerShape) -> Writer:
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.set_num_threads(1)
    config = GPT2Config(
        vocab_size=VOCABULARY,
        n_positions=POSITIONS,
        n_embd=shape.width,
        n_layer=shape.layers,
        n_head=shape.heads,
        n_inner=shape.feed_forward,
        activation_function="relu",
        bos_token_id=None,
        eos_token_id=None,
    )
    model: Any = GPT2LMHeadModel(config).eval()

    def write(pages: int, elements: int) -> list[list[int]]:
        prompt, length = torch.ones(pages, 1, dtype=torch.long), TOKENS_PER_ELEMENT * elements
        with torch.inference_mode():
            tokens = model.generate(
                prompt, attention_mask=prompt, do_sample=True, top_k=0, max_new_tokens=length
            )
        return list(tokens[:, 1:].tolist())

    return write
