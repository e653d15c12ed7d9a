"""How XLIFF, Trados and memoQ say what has been done to a segment."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Literal

from secmt.formats.stand_ins import is_stand_in
from secmt.formats.xml.parse import Element, attributes_of, name_of
from secmt.units import Draft, Status

MEMOQ = "{MQXliff}"

Outcome = Literal["approved", "memory", "machine", "review"]
Attributes = dict[str, str | None]

TARGET_MARKS: dict[Outcome, Attributes] = {
    "approved": {"state": "final", "state-qualifier": None},
    "memory": {"state": "translated", "state-qualifier": "leveraged-tm"},
    "machine": {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"},
    "review": {"state": "needs-review-translation", "state-qualifier": "x-secmt-review"},
}
# XLIFF 2's only state for unchecked work is `initial`.
SEGMENT_MARKS: dict[Outcome, Attributes] = {
    "approved": {"state": "reviewed", "subState": None},
    "memory": {"state": "translated", "subState": "secmt:memory-match"},
    "machine": {"state": "initial", "subState": "secmt:machine-translation"},
    "review": {"state": "initial", "subState": "secmt:review"},
}
TRADOS_MARKS: dict[Outcome, Attributes] = {
    "approved": {"conf": "Translated", "origin": "interactive", "origin-system": None, "percent": None},
    "memory": {"conf": "Translated", "origin": "tm", "origin-system": "secmt", "percent": "100"},
    "machine": {"conf": "Draft", "origin": "mt", "origin-system": "secmt", "percent": None},
    "review": {"conf": "Draft", "origin": "mt", "origin-system": "secmt", "percent": None},
}
MEMOQ_MARKS: dict[Outcome, Attributes] = {
    "approved": {"status": "ManuallyConfirmed"},
    "memory": {"status": "PreTranslated", "percent": "100"},
    "machine": {"status": "MachineTranslated", "percent": None},
    "review": {"status": "MachineTranslated", "percent": None},
}

_TOOL_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("Translated", "ApprovedTranslation", "ApprovedSignOff"), "approved"),
    **dict.fromkeys(("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread"), "approved"),
    **dict.fromkeys(("RejectedTranslation", "RejectedSignOff", "Rejected"), "rejected"),
    "MachineTranslated": "machine",
}
_WORST_FIRST: tuple[Outcome, ...] = ("review", "machine", "memory", "approved")
_REVIEWED = ("final", "signed-off", "reviewed")
_MACHINE = re.compile(r"\bn?mt\b|machine|automated-translation|secmt[:-]review", re.IGNORECASE)


def outcome_of(draft: Draft) -> Outcome:
    if draft.approved:
        return "approved"
    return "review" if draft.faults else "memory" if draft.from_memory else "machine"


def shared_outcome(drafts: Sequence[Draft], sentences: int) -> Outcome:
    """The worst. The memory cannot vouch for sentences that it did not translate."""
    outcomes = set(map(outcome_of, drafts))
    if "memory" in outcomes and len(drafts) < sentences:
        outcomes.add("machine")
    return next(outcome for outcome in _WORST_FIRST if outcome in outcomes)


def trados_definition(children: Mapping[str, Element], sentence: str) -> Element | None:
    if (definitions := children.get("seg-defs")) is None:
        return None
    # Trados escapes the space in the mark of a sentence that was split.
    name = sentence.replace("_x0020_", " ")
    return next((each for each in definitions if name in (each.get("id"), "")), None)


def read_status(
    parent: Element, children: Mapping[str, Element], sentence: str, source: str, target: str
) -> Status:
    definition, target_element = trados_definition(children, sentence), children.get("target")
    if parent.get("restype") == "x-gettext-domain-header" or _is_locked(parent) or _is_locked(definition):
        return "locked"
    marked = parent if name_of(parent) == "segment" or target_element is None else target_element
    if not target.strip():
        is_meant = target_element is not None and marked.get("state") in _REVIEWED
        return "locked" if is_meant else "missing"
    if definition is not None:
        status = _TOOL_STATUSES.get(definition.get("conf", ""), "draft")
        status = "machine" if status == "draft" and _MACHINE.search(definition.get("origin", "")) else status
    elif memoq_status := parent.get(f"{MEMOQ}status"):
        status = _TOOL_STATUSES.get(memoq_status, "draft")
    else:
        status = _standard_status(marked, parent.get("approved"))
    if status == "machine":
        return status
    if target.strip() != source.strip():
        return "missing" if is_stand_in(source, target) else status
    # Many tools export an untranslated segment with its source copied into its target.
    is_declared = definition is not None or marked.get("state") or parent.get(f"{MEMOQ}status")
    if status == "approved" and not (is_declared or parent.get("approved")):
        return "missing" if is_stand_in(source, target) else status
    return "missing" if status in ("draft", "stale") else status


def read_date(holder: Element, children: Mapping[str, Element], sentence: str) -> str:
    definition = trados_definition(children, sentence)
    for value in () if definition is None else definition.iterchildren("{*}value"):
        if value.get("key") == "modified_on":
            with suppress(ValueError):
                return datetime.strptime(value.text or "", "%m/%d/%Y %H:%M:%S").isoformat()
    stamp = holder.get(f"{MEMOQ}lastchangedtimestamp", "")
    return "" if stamp.startswith("0001") else stamp


def _standard_status(marked: Element, approval: str | None) -> Status:
    state, origin = marked.get("state", ""), marked.get("state-qualifier") or marked.get("subState") or ""
    if "rejected" in state or "rejected" in origin:
        return "rejected"
    if state in _REVIEWED or (approval == "yes" and state in ("", "translated")):
        return "approved"
    if state in ("new", "needs-translation"):
        return "stale"
    if _MACHINE.search(origin):
        return "machine"
    is_unchecked = state not in ("", "translated") or approval == "no"
    return "draft" if is_unchecked or (not state and origin == "fuzzy-match") else "approved"


def _is_locked(element: Element | None) -> bool:
    """Each tool has a `locked` attribute in a namespace of its own."""
    return element is not None and any(
        name.rpartition("}")[2] == "locked" and value.lower() in ("true", "yes", "locked", "1")
        for name, value in attributes_of(element).items()
    )
