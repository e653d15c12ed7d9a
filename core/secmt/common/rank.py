"""A process's place among those that share a run."""

from msgspec import Struct


class Rank(Struct, frozen=True):
    index: int = 0
    world_size: int = 1
    device: int = 0
    """Which of this machine's GPUs it computes on."""
    sharded: bool = False
    """Whether the processes hold a part of the weights each. They then all take every step together."""

    @property
    def is_main(self) -> bool:
        """The main process alone writes files."""
        return self.index == 0


ALONE = Rank()
