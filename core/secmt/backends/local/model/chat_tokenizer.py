"""A model's tokenizer and chat template, as its makers defined them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, PreTrainedTokenizerFast

from secmt.config.presets import presets
from secmt.errors import SecmtError
from secmt.models.folder import is_translategemma, read_config


def load_tokenizer(folder: Path, trust_remote_code: bool) -> Any:
    """From the makers' own file. transformers' classes keep its vocabulary but not its rules for spaces."""
    source = defining_file(folder)
    if source == "class":
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
    elif not (folder / "tokenizer.json").exists():
        tokenizer = _converted_tekken(folder)
    else:  # Some copies of a Tekken tokenizer split words by another pattern than the original.
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder, fix_mistral_regex=source == "tekken.json")
    if is_translategemma(folder):
        tokenizer.chat_template = presets()["translategemma"].chat_template
    return tokenizer


def defining_file(folder: Path) -> str:
    """`class` if the tokenizer is code of the makers', or has to be converted."""
    if "auto_map" in read_config(folder, "tokenizer_config.json"):
        return "class"
    return next((name for name in ("tekken.json", "tokenizer.json") if (folder / name).exists()), "class")


def _converted_tekken(folder: Path) -> Any:
    if not find_spec("mistral_common"):
        message = "This model has its tokenizer and chat template only in Mistral's own format."
        raise SecmtError(message, "Run `pip install mistral-common`.")
    from transformers.integrations.mistral.tokenizer import convert_tekken_tokenizer

    return convert_tekken_tokenizer(str(folder / "tekken.json"))
