"""Real PySpark, with executors in processes of their own."""

import os
import re
import runpy
import shutil
import sys
import zipfile
from pathlib import Path

import sieva.spark
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[3]


def test_a_folder_becomes_parquet_and_bad_files_become_rows(tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "samples", tmp_path / "in")
    (folder / "cut off.docx").write_bytes(b"PK\x03\x04 and no more")
    with zipfile.ZipFile(folder / "bundle.zip", "w") as bundle:
        bundle.write(folder / "budget.xlsx", "budget.xlsx")
    monkeypatch.chdir(tmp_path)
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13")
    with (
        SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", False).getOrCreate() as spark
    ):
        monkeypatch.setattr(sys, "argv", ["", str(folder), "out"])
        runpy.run_path(str(ROOT / "bindings/python/examples/to_parquet.py"))
        rows = {(Path(row.path).name, *row.inner): row for row in spark.read.parquet(str(tmp_path / "out")).collect()}
        assert rows["report.docx",].properties["System.Document.DateCreated"] == "2027-01-02T09:00:00Z"
        assert "Crates" in rows["bundle.zip", "budget.xlsx"].text
        assert [row.status for row in rows.values() if row.status != "ok"] == ["damaged"]

        example = re.search(r"```python\n(import sieva.spark.*?)```", (ROOT / "docs/bindings.md").read_text(), re.S)[1]
        exec(example.replace("/data/documents", str(folder)).replace("/data", str(tmp_path)), {"spark": spark})
        assert spark.read.parquet(str(tmp_path / "records")).count() == len(rows)

        # `binaryFile` does not escape its paths.
        odd = shutil.copy(folder / "report.pdf", tmp_path / "a#b?c%20d.pdf")
        listed = spark.createDataFrame([[f"file:{odd}"]], "path string")
        assert [row.status for row in sieva.spark.extract(listed).collect()] == ["ok"]
        assert sieva.spark.extract(listed, markdown=True).first().text.startswith("# Orchard report")

        paths = spark.createDataFrame(
            [[(folder / "cut off.docx").as_uri()], [str(folder / "report.pdf")], ["missing"], [None]], "file string"
        )
        passages = sieva.spark.passages(paths, "file").collect()
        assert [row.error is None for row in passages] == [False, True, False, False]
        assert (passages[1].headings, passages[1].locations[0].page) == (["Orchard report"], 1)
        assert [row.status for row in sieva.spark.extract(paths, "file").collect()] == [
            "damaged",
            "ok",
            "unreadable",
            "unreadable",
        ]
