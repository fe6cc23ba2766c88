"""A pretrained causal language model that reads and writes layout tokens: loading, its loss, and saving."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from odl_sdk.categories import FAMILIES
from odl_sdk.engines import language_format as form
from odl_sdk.engines.language_format import BINS, CAT_START, FIRST_CATEGORY, Limits, Script
from odl_sdk.engines.language_pretrained import load_pretrained
from odl_sdk.errors import ModelError, needs_extra
from odl_sdk.model_folder import ModelConfig
from odl_sdk.training.language.examples import NO_TARGET
from odl_sdk.training.language.tokens import SHARED_ROWS, Embedding, Head, Table

_LONGEST_CONTEXT = 8192  # more than the largest request needs
_SHORTEST_CONTEXT = 128
_MARKER_WORDS = ("\n", "end", ":", "[", "]")  # what each marker starts as
_PROBE_LENGTH = 48
_LORA_RANK = 16
_TOKEN_RATE = 1e-2
_WEIGHT_RATE = 4e-3  # times the size of the model's weights, which differs tenfold between models


class LanguageNetwork(nn.Module):
    def __init__(self, base: str, config: ModelConfig) -> None:
        super().__init__()
        self.model, tokenizer = load_pretrained(base, "float32")
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ModelError(f"base: the tokenizer of {base} cannot be saved as tokenizer.json")
        self.tokenizer = tokenizer.backend_tokenizer
        context = min(
            getattr(self.model.config, "max_position_embeddings", _LONGEST_CONTEXT), _LONGEST_CONTEXT
        )
        if context < _SHORTEST_CONTEXT:
            raise ModelError(f"base: {base} reads {context} tokens, and layouts need {_SHORTEST_CONTEXT}")
        limits = Limits(self.model.get_input_embeddings().num_embeddings, context)
        self.script = Script(config, self.tokenizer, limits)

    @torch.no_grad()
    def add_layout_tokens(self, prior: Tensor, sample: Tensor) -> None:
        """`prior` is each token's first logit, and `sample` holds some examples' ids.

        The tokens start as mixtures of real words, and alike in the embedding and the head,
        so the model's skill at copying from its prompt carries over to them.
        """
        categories, words = self.script.config.categories, self.model.get_input_embeddings()
        centre, spread = words.weight.mean(0), words.weight.std(0).mean().item()

        def meaning(texts: Sequence[str]) -> Tensor:
            rows = [words.weight[self.script.words(text) or [0]].mean(0) for text in texts]
            return torch.stack(rows).sub(centre).div(spread)

        strangers = torch.randint(len(words.weight), (SHARED_ROWS - len(FAMILIES),))
        shared = torch.cat(
            [(words.weight[strangers] - centre) / spread, meaning([f" {f}" for f in FAMILIES])]
        )
        own = torch.zeros(len(prior), len(centre))
        own[CAT_START:FIRST_CATEGORY] = meaning(_MARKER_WORDS)
        self.model.set_input_embeddings(Embedding(words, Table(categories, shared, own), centre, spread))
        states = self.model.base_model(input_ids=sample, use_cache=False).last_hidden_state
        states = states[sample >= self.script.limits.first_token]
        self._word_head = [self.model.get_output_embeddings()]  # in a list, to stay out of training
        self.model.set_output_embeddings(Head(Table(categories, shared, 0 * own), prior, states))

    def choose_weights(self, lora: bool) -> list[dict[str, Any]]:
        """The optimiser's groups: the layout tokens, and either every layer's weights or LoRA's."""
        ends = self.model.get_input_embeddings(), self.model.get_output_embeddings()
        tokens = [*ends[0].table.parameters(), *ends[1].parameters()]
        ours = {id(weight) for end in ends for weight in end.parameters()}
        sizes = [p.detach().std() for p in self.model.parameters() if p.dim() == 2 and id(p) not in ours]
        rate = _WEIGHT_RATE * torch.stack(sizes).median().item()
        self._adapted: list[Any] = []
        if lora:
            with needs_extra("language"):
                from peft import LoraConfig, get_peft_model

            settings = LoraConfig(r=_LORA_RANK, lora_alpha=2 * _LORA_RANK, target_modules="all-linear")
            self._adapted.append(get_peft_model(self.model, settings))
            rate = min(10 * rate, 2e-3)
        layers = [p for p in self.model.parameters() if p.requires_grad and id(p) not in ours]
        return [
            {"params": [weight.requires_grad_() for weight in tokens], "peak": _TOKEN_RATE},
            {"params": layers, "peak": rate},
        ]

    def forward(self, ids: Tensor, targets: Tensor) -> Tensor:
        """The nats of each target among the tokens of its kind, which is how the decoder samples it."""
        asked = targets != NO_TARGET
        logits, wanted = self.model(input_ids=ids, use_cache=False).logits[asked].float(), targets[asked]
        tokens = torch.arange(logits.shape[1], device=logits.device)
        bounds = torch.tensor([*range(BINS, CAT_START + 1, BINS), form.CAT_END, FIRST_CATEGORY])
        kinds = torch.bucketize(tokens, bounds.to(tokens.device), right=True)
        logits = logits.masked_fill(kinds != kinds[wanted, None], -torch.inf)
        return nn.functional.cross_entropy(logits, wanted, reduction="none")

    @torch.no_grad()
    def save(self, folder: Path, probe: Sequence[int]) -> None:
        """Writes a plain transformers checkpoint and the head; the network cannot train afterwards.

        The head's file also holds the logits for the ids of `probe`, which an export must reproduce.
        """
        model = self.cpu().eval().model
        ids = torch.tensor([probe[-_PROBE_LENGTH:]])
        logits = model(input_ids=ids, use_cache=False).logits[0]
        for adapted in self._adapted:
            adapted.merge_and_unload()
        embedding, head = model.get_input_embeddings(), model.get_output_embeddings().folded()
        model.set_input_embeddings(embedding.words)
        model.set_output_embeddings(self._word_head[0].cpu())
        first = self.script.limits.first_token
        model.resize_token_embeddings(first + head.out_features, mean_resizing=False)
        model.get_input_embeddings().weight[first:] = embedding.rows()
        model.save_pretrained(folder / form.CHECKPOINT)
        save_file({**head.state_dict(), "probe_ids": ids[0], "probe_logits": logits}, folder / form.HEAD)
        self.tokenizer.save(str(folder / form.TOKENIZER))
        (folder / form.LIMITS).write_bytes(msgspec.json.encode(self.script.limits))
        msgspec.structs.replace(self.script.config, parameters=model.num_parameters()).save(folder)
