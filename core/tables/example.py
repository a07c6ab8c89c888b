"""A generated table with what real ones have: mixed units, skew, counts and kinds of rows."""

import numpy as np
import pandas as pd
from numpy.random import Generator

DISTRICTS = pd.DataFrame(
    [
        ("Old town", 1905, 1.2, 85, 0, 5.6),
        ("Harbour", 2012, 3.0, 70, 0, 6.4),
        ("Parkside", 1962, 5.5, 120, 260, 3.9),
        ("The hills", 1988, 13.0, 175, 900, 3.1),
    ],
    columns=["name", "built", "distance", "area", "garden", "price"],
)


def houses(rng: Generator, count: int) -> pd.DataFrame:
    """Homes for sale. The first two columns are text."""

    def scatter(size: float) -> np.ndarray:
        return np.exp(rng.normal(0, size, count))

    usual = DISTRICTS.iloc[rng.integers(len(DISTRICTS), size=count)].reset_index(drop=True)
    area, distance = usual.area * scatter(0.3), usual.distance * scatter(0.15)
    built = np.minimum(usual.built + rng.normal(0, 7, count), 2024)
    heating = area * (40 + 1.3 * (2024 - built)) / 1000 * scatter(0.08)
    price = 1000 * usual.price * area * (usual.distance / distance) ** 0.4 * scatter(0.06)
    return pd.DataFrame({
        "home": [f"No. {number + 1}" for number in range(count)],
        "district": usual.name,
        "built": built.round(),
        "floor area": area.round(1),
        "rooms": np.maximum(area / 28 * scatter(0.1), 1).round(),
        "garden": (usual.garden * area / usual.area * scatter(0.2)).round(),
        "km to centre": distance.round(1),
        "heating, MWh": heating.round(2),
        "price": price.round(),
    })  # fmt: skip
