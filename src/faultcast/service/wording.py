"""The library's advice names flags. In a browser it must name what is on the page instead."""

import re

_CONTROLS = {
    "--label": "“Label”",
    "--positive": "“Defective value”",
    "--id": "the role “Name”",
    "--size": "the role “Size”",
    "--time": "the role “Time”",
    "--group": "the role “Group”",
    "--keep": "the role “Metric”",
    "--drop": "the role “Ignore”",
    "--protocol": "way to split",
    "--ranking non-parametric": "the non-parametric ranking",
    "--format csv": "the JSON download",
}
_FLAG = re.compile(rf"(?:^|(?<=[\s>]))({'|'.join(_CONTROLS)})(?=[\s.,<]|$)")
_QUOTE = r"(?:'|&#39;)"
_SHEETS = {
    rf"Name one, as in {_QUOTE}[^#]{{1,200}}#.{{1,600}}{_QUOTE}\.$": "Name one under “Sheet”.",
    rf"For another, write {_QUOTE}[^#]{{1,200}}#SHEET{_QUOTE}\.": "For another, name it on upload.",
}


def for_browser(text: str) -> str:
    """A message, or HTML that holds some. What is put in needs no escaping."""
    for pattern, advice in _SHEETS.items():
        text = re.sub(pattern, advice, text)
    return _FLAG.sub(lambda flag: _CONTROLS[flag[1]], text)
