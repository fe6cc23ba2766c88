"""Tiny random language models, and a way to run Python beside optimum."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

SHAPES = {
    # A rotary base that is not the default, which an export must carry from transformers 5 to 4.
    "llama": {
        "intermediate_size": 64,
        "num_key_value_heads": 1,
        "rope_theta": 50.0,
        "initializer_range": 0.1,
    },
    "gpt2": {},
}


def save_base(folder, kind="llama", context=512, chat_template=None):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: index for index, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    wrapped = PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<eos>", chat_template=chat_template
    )
    wrapped.save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 257}
    ends = {"bos_token_id": 256, "eos_token_id": 256}
    config = AutoConfig.for_model(kind, max_position_embeddings=context, **sizes, **ends, **SHAPES[kind])
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return str(folder)


def beside_optimum(code, *arguments):
    """Optimum needs an older transformers, so it may be installed apart, in the folder ODL_OPTIMUM_PATH."""
    apart = os.environ.get("ODL_OPTIMUM_PATH")
    if not apart and not find_spec("optimum"):
        pytest.skip("needs the optimum extra, or ODL_OPTIMUM_PATH")
    paths = os.pathsep.join(filter(None, [apart, *sys.path]))
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": paths}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout
