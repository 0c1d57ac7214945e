import pytest

from faultcast import load_table
from faultcast.errors import DataError


@pytest.mark.parametrize("declaration", ["@attribute\nloc numeric", "@attributes loc numeric"])
def test_a_broken_declaration_is_refused(tmp_path, declaration):
    file = tmp_path / "t.arff"
    file.write_text(f"@relation r\n{declaration}\n@attribute bug numeric\n@data\n1,0\n2,1\n")

    with pytest.raises(DataError, match="not valid ARFF"):
        load_table(file)
