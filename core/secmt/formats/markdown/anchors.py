"""The ids that generators give to headings, which a translated heading keeps so that links to it work."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import regex

_NOT_IN_GITHUB_SLUG = regex.compile(r"[^\p{L}\p{M}\p{N}\p{Pc} -]")
_ATTRIBUTE_LIST = re.compile(r" \{[:.][^{}]*\}\Z")
_ANCHOR = re.compile(r"""\b(?:id|name)=["']([^"']*)""")
_OWN_ID = re.compile(r"\{:? ?#[^{}\s]+[^{}]*\}\s*\Z")


def has_own_id(heading: str) -> bool:
    return bool(_OWN_ID.search(heading))


class Slugs:
    """For a page's headings, in their order."""

    def __init__(self) -> None:
        self._uses: Counter[tuple[str, str]] = Counter()

    def next(self, heading: str) -> list[str]:
        """GitHub's, which mdBook, Hugo and Docusaurus follow, and then that of MkDocs if it differs."""
        heading = heading.strip().lower()
        github = _NOT_IN_GITHUB_SLUG.sub("", heading).replace(" ", "-")
        in_ascii = unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode()
        mkdocs = re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", in_ascii).strip())
        slugs = (self._unique(github, "-"), self._unique(mkdocs, "_"))
        return list(dict.fromkeys(filter(None, slugs)))

    def _unique(self, slug: str, separator: str) -> str:
        repeats = self._uses[slug, separator]
        self._uses[slug, separator] += 1
        return f"{slug}{separator}{repeats}" if slug and repeats else slug


def with_anchors(heading: str, slugs: Sequence[str], as_attribute: bool) -> str:
    if not slugs or has_own_id(heading):
        return heading
    if as_attribute:
        return f"{heading} {{#{slugs[0]}}}"
    missing = [slug for slug in slugs if slug not in _ANCHOR.findall(heading)]
    anchors = "".join(f'<a id="{slug}"></a>' for slug in missing)
    classes = _ATTRIBUTE_LIST.search(heading)
    end = classes.start() if classes else len(heading)
    gap = " " if heading.endswith("\\") else ""  # A backslash would escape the tag.
    return heading[:end] + gap + anchors + heading[end:]
