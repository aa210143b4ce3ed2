import pytest

from hf_kgd import InputError
from hf_kgd.training.recipes import Recipe


def read(folder, text):
    (folder / "a.yaml").write_bytes(text.encode())
    return Recipe(folder / "a.yaml").values


@pytest.mark.parametrize(
    "text", ["\ufeffOutput_Dir: C:\\new\r\n", "output_dir:\xa0'C:\\new'", 'output_dir: "C:\\\\new"']
)
def test_a_recipe_as_windows_editors_save_it(tmp_path, text):
    assert read(tmp_path, text) == {"output_dir": "C:\\new"}


@pytest.mark.parametrize(
    ("line", "mend"),
    [('a: "C:\\new"', "Windows path"), ('a: "C:\\Users\\ada"', "Windows path"), ("a:\t1", "in place of tabs")],
)
def test_what_yaml_would_misread_is_named_with_its_mend(tmp_path, line, mend):
    with pytest.raises(InputError, match=f"line 2: .*{mend}"):
        read(tmp_path, f"\ufeffseed: 1\r\n{line}\r\n")
