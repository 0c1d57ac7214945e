"""Fitted models as plain data. Each form has one predictor, used by every interface."""

from faultcast.forms.base import Form
from faultcast.forms.binned import BinnedTable
from faultcast.forms.dense import DenseNetwork
from faultcast.forms.ensemble import Ensemble
from faultcast.forms.inputs import Inputs
from faultcast.forms.linear import Linear
from faultcast.forms.residuals import Residuals
from faultcast.forms.trees import Trees

FORMS: dict[str, type[Form]] = {
    form.kind: form
    for form in (BinnedTable, DenseNetwork, Ensemble, Inputs, Linear, Residuals, Trees)
}

__all__ = [
    "FORMS",
    "BinnedTable",
    "DenseNetwork",
    "Ensemble",
    "Form",
    "Inputs",
    "Linear",
    "Residuals",
    "Trees",
]
