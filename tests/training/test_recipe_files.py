import pytest

from hf_kgd import InputError
from hf_kgd.training.common.recipes import Recipe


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


@pytest.mark.parametrize("name", ["1.10", "007", "2026_01", "10:30", "2026-01-31", "2026-31-01"])
def test_text_that_looks_like_a_number_or_a_date_stays_as_typed(tmp_path, name):
    (tmp_path / "a.yaml").write_text(f"output_dir: {name}\nrun_name: old\nseed: 1_000")
    recipe = Recipe(tmp_path / "a.yaml", ["--run-name", name, "--note", "take #2"])
    values = recipe.take({"output_dir": str, "run_name": str | None, "note": str, "seed": int})
    assert values == {"output_dir": name, "run_name": name, "note": "take #2", "seed": 1000}
