"""Runs the course's notebooks, or those named, and stores their outputs: `python notebooks/refresh.py [FILE ...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def refresh(path: Path) -> None:
    """A widget cannot outlive its kernel, so only its still picture is kept. A notebook that fails stays as it was."""
    notebook = nbformat.read(path, as_version=4)
    settings = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    NotebookClient(notebook, **settings).execute(cwd=path.parent)
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(LIVE_WIDGET, None)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    course = (path for path in sorted(Path(__file__).parent.rglob("*.ipynb")) if ".ipynb_checkpoints" not in path.parts)
    for file in map(Path, sys.argv[1:] or course):
        print(file, flush=True)
        refresh(file)
