import nbformat
import pytest

from tools import refresh


@pytest.mark.parametrize("path", refresh.NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_alone_and_is_saved_with_its_outputs(path, tmp_path):
    saved, fresh = nbformat.read(path, as_version=4), refresh.execute(path, tmp_path)
    assert any("explore." in cell.source for cell in saved.cells if cell.cell_type == "code")
    assert "widgets" not in saved.metadata
    for notebook in (saved, fresh):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert any("image/png" in output.get("data", {}) for output in outputs)
        assert not any(refresh.WIDGET in output.get("data", {}) for output in outputs)
    assert not [o for cell in saved.cells for o in cell.get("outputs", []) if o.get("name") == "stderr"]
    figures = {f"{cell.metadata.figure}.svg" for cell in saved.cells if "figure" in cell.metadata}
    assert {file.name for file in tmp_path.iterdir()} == figures
    assert all((refresh.ROOT / "figures" / name).exists() for name in figures)


def test_the_gallery_is_current():
    figures = refresh.ROOT / "figures"
    assert (figures / "README.md").read_text("utf-8") == refresh.gallery(figures)
