"""A run's memory of its iterations, thinned to stay under a budget."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

Item = TypeVar("Item")


class History(Generic[Item]):
    """Items by iteration. Early iterations differ most, so they are kept most densely."""

    def __init__(self, budget: int, costs: Callable[[Item], Mapping[int, int]]) -> None:
        """`costs` prices an item's parts by their `id`, so that a shared part is paid for once."""
        self._budget, self._costs = budget, costs
        self._paid: set[int] = set()
        self._spent = 0
        self._kept: list[tuple[int, Item]] = []  # appended to or replaced, so safe to read

    def add(self, iteration: int, item: Item) -> None:
        if not self._budget:
            return
        self._kept.append((iteration, item))
        self._pay(item)
        if self._spent > self._budget:
            gap = 1 / iteration
            # Thin well below the budget, so that it is seldom needed.
            while self._spent > 0.8 * self._budget and len(self._kept) > 1:
                gap *= 1.3
                self._thin(gap)

    def copy(self) -> "History[Item]":
        """What is kept now, which no later item changes."""
        frozen = History(0, self._costs)
        frozen._kept = list(self._kept)
        return frozen

    def _thin(self, gap: float) -> None:
        """Keep the last item, and the others at least `gap` of their iteration apart."""
        kept = [self._kept[-1]]
        for pair in reversed(self._kept[:-1]):
            if pair[0] * (1 + gap) <= kept[-1][0]:
                kept.append(pair)
        self._kept = kept[::-1]
        self._paid, self._spent = set(), 0
        for _, item in kept:
            self._pay(item)

    def _pay(self, item: Item) -> None:
        costs = self._costs(item)
        self._spent += sum(costs[part] for part in costs.keys() - self._paid)
        self._paid.update(costs)

    def at(self, iteration: int) -> tuple[int, Item] | None:
        """The latest item kept from this iteration or before, else the earliest there is."""
        kept = self._kept
        place = bisect_right(kept, iteration, key=lambda pair: pair[0])
        return kept[max(place - 1, 0)] if kept else None

    def after(self, iteration: int) -> list[Item]:
        kept = self._kept
        return [item for _, item in kept[bisect_right(kept, iteration, key=lambda p: p[0]) :]]
