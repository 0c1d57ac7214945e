import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def modules():
    """Sixty modules. Every fourth has defects, and no metric tells which."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "file": [f"src/módulo_{i}.py" for i in range(60)],
            "loc": rng.integers(10, 2000, 60),
            "ratio": rng.random(60).round(2),
            "team": rng.choice(["core", "web", "data"], 60),
            "bugs": np.where(np.arange(60) % 4 == 0, rng.integers(1, 4, 60), 0),
        }
    )


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
