"""Limited-memory BFGS as a generator, which SciPy's is not, so that each step can be watched."""

from collections import deque
from collections.abc import Callable, Iterator

from ...arrays import Floats

MEMORY = 12
MOST_HALVINGS = 30


def descend(
    cost: Callable[[Floats], tuple[float, Floats]], point: Floats, enough: float
) -> Iterator[tuple[Floats, float]]:
    """Points and their costs, until two steps running each gain less than `enough`."""
    value, slope = cost(point)
    pairs: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    small_gains = 0
    yield point, value
    while small_gains < 2:
        move = -_newton_step(slope, pairs)
        for _ in range(MOST_HALVINGS):
            new_value, new_slope = cost(point + move)
            if new_value < value + 1e-4 * (slope @ move):
                break
            move /= 2
        else:
            return
        if move @ (new_slope - slope) > 0:
            pairs.append((move, new_slope - slope))
        small_gains = small_gains + 1 if value - new_value < enough else 0
        point, value, slope = point + move, new_value, new_slope
        yield point, value


def _newton_step(slope: Floats, pairs: deque[tuple[Floats, Floats]]) -> Floats:
    """With the curvature that the last moves, and the turns of the slope over them, have shown."""
    step, shares = slope.copy(), []
    for move, turn in reversed(pairs):
        shares.append(move @ step / (move @ turn))
        step -= shares[-1] * turn
    if pairs:
        move, turn = pairs[-1]
        step *= move @ turn / (turn @ turn)
    else:
        step /= 4
    for (move, turn), share in zip(pairs, reversed(shares), strict=True):
        step += (share - turn @ step / (move @ turn)) * move
    return step
