"""Loading a causal language model and its tokenizer, without running any code that comes with them."""

from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

from odl_sdk.errors import ModelError


def load_pretrained(name: str, dtype: str) -> tuple[Any, Any]:
    # As for any model, a mistyped path must not be sent to the hub.
    if not Path(name).is_dir() and (name.count("/") > 1 or ("/" in name and Path(name).parent.exists())):
        raise ModelError(f"no folder {name}")
    try:
        model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, trust_remote_code=False)
        return model, AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # the errors of transformers and the hub share no base class
        raise ModelError(f"{name} cannot be loaded as a causal language model: {error}") from error
