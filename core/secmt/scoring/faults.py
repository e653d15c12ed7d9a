"""What is plainly wrong with each output, whatever its score."""

from functools import cache

from secmt.common.languages import Pair
from secmt.pipeline.checks import Checker
from secmt.records.runs import Translation
from secmt.scoring.scripts import lacks_script
from secmt.units import Unit

_STOP_FAULTS = {"length": "cut off", "too-long": "too long for the model"}


@cache
def _checker(pair: str) -> Checker:
    return Checker(Pair.parse(pair))


def fault_kinds(row: Translation) -> list[str]:
    """Those that the run recorded. Where it recorded none, the checks are run now."""
    faults = (
        _checker(row.pair).faults(Unit(row.source), row.translation) if row.faults is None else row.faults
    )
    kinds = [_STOP_FAULTS.get(row.stop, ""), *(fault.kind for fault in faults)]
    if (
        row.translation.casefold().split()
        == row.source.casefold().split()
        != row.reference.casefold().split()
    ):
        kinds.append("copy of the source")
    if lacks_script(row.translation, row.reference):
        kinds.append("wrong script")
    return list(dict.fromkeys(filter(None, kinds)))
