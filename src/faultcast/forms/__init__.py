"""Fitted models as plain data. Each form has one predictor, used by every interface."""

from faultcast.forms.base import Form
from faultcast.forms.ensemble import Ensemble
from faultcast.forms.linear import Linear
from faultcast.forms.trees import Trees

FORMS: dict[str, type[Form]] = {form.kind: form for form in (Ensemble, Linear, Trees)}

__all__ = ["FORMS", "Ensemble", "Form", "Linear", "Trees"]
