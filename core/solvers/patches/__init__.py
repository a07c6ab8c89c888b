"""Low-rank estimation on groups of similar patches. Start reading at `solver`."""

from .solver import Patches

__all__ = ["Patches"]
