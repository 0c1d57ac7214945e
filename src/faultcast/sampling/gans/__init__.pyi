from .base import AdversarialSampler as AdversarialSampler
from .base import Prepared as Prepared
from .grid import PAPER_GRID as PAPER_GRID
from .samplers import CTGAN as CTGAN
from .samplers import CWGANGP as CWGANGP
from .samplers import GAN as GAN
