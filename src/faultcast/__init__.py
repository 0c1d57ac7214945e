"""Software defect prediction: which modules most likely hold defects, why, and how surely."""

import lazy_loader

from faultcast._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
