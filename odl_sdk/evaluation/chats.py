"""General language models to prompt: a local one, or one behind an OpenAI-compatible endpoint."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from odl_sdk.errors import ModelError
from odl_sdk.evaluation.prompting import Chat, Message, PromptTooLong

# Not OPENAI_API_KEY, which would hand that key to whichever endpoint is named.
KEY_VARIABLE = "ODL_API_KEY"

_TEMPERATURE = 0.7
_TOKENS_PER_ELEMENT = 30  # enough where each digit is a token
_TIMEOUT = 600
_PAUSES = (1, 4, 16, 60)  # seconds before each new try at a busy endpoint
_BUSY = (408, 429, 500, 502, 503, 504)
_LONGEST_REPLY = 4_000_000  # bytes


def local_chat(name: str, device: str = "cpu") -> Chat:
    """A transformers model from a folder or the hub. One without a chat template continues plain text."""
    import torch

    from odl_sdk.engines.language_pretrained import load_pretrained

    model, tokenizer = load_pretrained(name, "auto")
    try:
        model.to(device)
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"device: {name} cannot run on {device}: {error}") from error
    context = getattr(model.config, "max_position_embeddings", None)

    def chat(messages: list[Message], elements: int, seed: int) -> str:
        if tokenizer.chat_template:
            text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        else:
            text = "".join(f"{message['content']}\n" for message in messages)
        ids = tokenizer(text, add_special_tokens=not tokenizer.chat_template, return_tensors="pt").input_ids
        prompt, wanted = ids.shape[1], _TOKENS_PER_ELEMENT * (elements + 2)
        if context and prompt >= context:
            raise PromptTooLong(f"the prompt has {prompt} tokens, and {name} reads {context}")
        torch.manual_seed(seed)
        output = model.generate(
            ids.to(device),
            attention_mask=torch.ones_like(ids, device=device),
            max_new_tokens=min(wanted, context - prompt) if context else wanted,
            do_sample=True,
            temperature=_TEMPERATURE,
            pad_token_id=tokenizer.eos_token_id,
        )
        return str(tokenizer.decode(output[0, prompt:], skip_special_tokens=True))

    return chat


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the pages go to the named endpoint alone."""

    def redirect_request(self, *args: Any) -> None:
        return None


def endpoint_chat(name: str, url: str) -> Chat:
    """`url` is the API's base, as a rule ending in /v1. A fault of the endpoint ends the run."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise ModelError(f"endpoint: not an address: {error}") from error
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise ModelError(f"endpoint: expected http(s)://HOST/PATH, with any key in {KEY_VARIABLE}")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    address, shown = parts._replace(path=path).geturl(), f"{parts.scheme}://{parts.netloc}{path}"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get(KEY_VARIABLE, "").strip():
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"{KEY_VARIABLE} holds characters that no key has")
        headers["Authorization"] = f"Bearer {key}"
    opener = urllib.request.build_opener(_NoRedirects)

    def post(body: bytes) -> bytes:
        pauses = iter(_PAUSES)
        while True:
            try:
                with opener.open(
                    urllib.request.Request(address, body, headers), timeout=_TIMEOUT
                ) as response:
                    return bytes(response.read(_LONGEST_REPLY))
            except urllib.error.HTTPError as error:
                with error:
                    said = error.read(_LONGEST_REPLY).decode(errors="replace")
                if error.code not in _BUSY or (pause := next(pauses, None)) is None:
                    said = said.replace(key, "...") if key else said
                    raise ModelError(f"{shown} answered {error.code}: {said[:300]!r}") from None
                time.sleep(pause)
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise ModelError(f"{shown} cannot be reached: {error}") from error

    def chat(messages: list[Message], elements: int, seed: int) -> str:
        # Providers differ in which sampling settings they refuse, so none is sent.
        reply = post(json.dumps({"model": name, "messages": messages}).encode())
        try:
            return str(json.loads(reply)["choices"][0]["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ModelError(f"{shown} did not answer with a chat completion") from error

    return chat
