"""Low-rank estimation on groups of similar patches. Start reading at `solver`."""

from .solver import Patches
from .spot import PatchGroup, patch_group

__all__ = ["PatchGroup", "Patches", "patch_group"]
