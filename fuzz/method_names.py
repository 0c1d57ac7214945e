"""Any text is a method that spells itself back, or a SettingsError.

python fuzz/method_names.py -max_total_time=60 -len_control=0 -max_len=60
"""

import sys

import atheris

with atheris.instrument_imports(include=["faultcast.model.methods"]):
    from faultcast.errors import SettingsError
    from faultcast.model.methods import as_method, default_settings
    from faultcast.model.registry import STEPS

SETTINGS = sorted({key for step in STEPS for key in default_settings(step)})
WORDS = [*STEPS, *(f"({key}=" for key in SETTINGS), *"+(),= '\"", "nan", "1e999", "none", "0.5"]


def check(data: bytes) -> None:
    """Bytes above ASCII stand for whole words, so that the search gets past the spelling."""
    text = "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in data)
    try:
        method = as_method(text)
    except SettingsError:
        return
    assert str(as_method(str(method))) == str(method), text
    for step in method.steps:
        step.build()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
