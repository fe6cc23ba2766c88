"""Files of pages with questions and their right answers, as JSON lines."""

import gzip
import zlib
from pathlib import Path

import msgspec

from odl_sdk.errors import DataError
from odl_sdk.files import PathLike
from odl_sdk.reading.words import WordPage


class KnownQuestion(msgspec.Struct):
    """`key` names the field that is asked for. `answer_words` indexes the page's words, if known."""

    question: str
    answers: list[str]
    key: str = ""
    answer_words: list[int] = []


class QuestionedPage(WordPage):
    questions: list[KnownQuestion]
    source: str = ""


def read_questions(path: PathLike) -> list[QuestionedPage]:
    """The pages of a `.jsonl` or `.jsonl.gz` file."""
    try:
        data = Path(path).read_bytes()
        text = (gzip.decompress(data) if Path(path).suffix.lower() == ".gz" else data).decode("utf-8-sig")
        return msgspec.json.Decoder(QuestionedPage).decode_lines(text)
    except (OSError, EOFError, ValueError, zlib.error, msgspec.DecodeError) as error:
        raise DataError(f"{path}: not a file of pages with questions: {error}") from error
