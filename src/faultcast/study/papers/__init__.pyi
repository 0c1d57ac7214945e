from .findings import Findings as Findings
from .reproduction import PAPERS as PAPERS
from .reproduction import Reproduction as Reproduction
