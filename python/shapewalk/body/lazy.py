"""A sequence whose items are made when they are asked for: a long walk has very many."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import overload


class LazySequence[Item](Sequence[Item]):
    @abstractmethod
    def _item(self, index: int) -> Item:
        """`index` may be negative. Past the end, raise `IndexError`."""

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        if isinstance(index, slice):
            return [self._item(n) for n in range(len(self))[index]]
        return self._item(index)
