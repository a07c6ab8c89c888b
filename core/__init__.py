"""Low-Rank Lab's core: everything that computes. The public names are listed in `__init__.pyi`."""

import lazy_loader

# Each is imported on first use, so that a command or a worker loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
