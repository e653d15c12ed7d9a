"""Figures and lists in words."""

from secmt.common.languages import language_name
from secmt.records.results import Comparison, format_score
from secmt.records.results.scores import ALPHA


def listed(names: list[str], most: int = 3) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def format_seconds(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def format_bytes(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.1f} MiB"


def format_p(p: float) -> str:
    if ALPHA < p < 0.051:  # Three places could show it as if it met the threshold.
        return f"{max(p, 0.0501):.4f}"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def format_share(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def direction_name(pair: str) -> str:
    return " to ".join(map(language_name, pair.split("-")))


def standing(lead: Comparison, other: str) -> str:
    """As in `behind X by 2.1 chrF++ (95% interval 0.4 to 3.7)`."""
    if lead.low == lead.high == lead.gap == 0:
        return f"level with {other}"
    side, lead = ("ahead of", lead) if lead.gap >= 0 else ("behind", lead.reversed())
    interval = f" (95% interval {lead.interval})" if lead.interval else ""
    return f"{side} {other} by {format_score(lead.metric, lead.gap)} {lead.metric}{interval}"
