from .borders import ADASYN as ADASYN
from .borders import BorderlineSMOTE as BorderlineSMOTE
from .gans import CTGAN as CTGAN
from .gans import CWGANGP as CWGANGP
from .gans import GAN as GAN
from .quality import SampleQuality as SampleQuality
from .quality import sample_quality as sample_quality
from .smote import SMOTE as SMOTE
