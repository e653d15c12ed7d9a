"""What is plainly wrong with each output, whatever its score."""

from functools import cache

from secmt.common.languages import Pair
from secmt.pipeline.checks import Checker
from secmt.records.runs import Translation
from secmt.units import Unit

_STOP_FAULTS = {"length": "cut off", "too-long": "too long for the model"}


@cache
def _checker(pair: str) -> Checker:
    return Checker(Pair.parse(pair))


def fault_kinds(row: Translation) -> list[str]:
    """Those that the run recorded. Where it recorded none, the checks are run now."""
    if row.faults is not None:
        return list(dict.fromkeys(fault.kind for fault in row.faults))
    kinds = [_STOP_FAULTS[row.stop]] if row.stop in _STOP_FAULTS else []
    return kinds + [fault.kind for fault in _checker(row.pair).faults(Unit(row.source), row.translation)]
