"""Translating texts and files, with everything but the words kept as it was."""

from secmt.formats.drafts import Translate, translate_texts
from secmt.formats.file import translate_file

__all__ = ["Translate", "translate_file", "translate_texts"]
