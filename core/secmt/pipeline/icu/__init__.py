"""Translating an ICU message as whole sentences, one for each way in which it can read."""

from secmt.pipeline.icu.split import split_message

__all__ = ["split_message"]
