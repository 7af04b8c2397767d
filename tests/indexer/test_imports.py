import subprocess
import sys


def test_ingestion_imports_no_fitting_library():
    script = "import sys, indexer.tasks, precedentes.cli.ingest, precedentes.jobs.tasks; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "indexer.pipeline" in modules
    assert not {"scipy", "sklearn"} & modules
