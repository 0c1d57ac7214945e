from .scores import Outcome as Outcome
