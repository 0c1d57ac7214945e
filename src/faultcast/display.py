"""Lets a result show itself in a notebook."""


class Displayed:
    """A notebook asks the result itself for its display, which `report.notebook` makes."""

    def _repr_html_(self) -> str:
        from faultcast.report.notebook import show

        return show(self)
