"""A tour of the package. Run it from the project's root: python bindings/python/examples/tour.py"""

import tempfile
from pathlib import Path

import sieva

report = sieva.extract("samples/report.docx")
print(report.status, report.properties["System.Title"], report.properties["System.Document.DateCreated"])
print(sieva.markdown("samples/budget.xlsx"))

for chunk in sieva.chunks("samples/slides.pptx", attributes=["System.Search.Contents"]):
    print(chunk.location.slide, chunk.locale, repr(chunk.text))

for document in sieva.extract_many(sorted(Path("samples").iterdir())):
    print(document.path, document.content_type, len(document.text))

print(sieva.scan("samples/report.docx", ["top secret"]).matches[0])

with tempfile.TemporaryDirectory() as folder:
    editor = sieva.edit("samples/report.docx", read_only=True)
    editor.custom["Approved"] = True
    print("removed", editor.scrub())
    editor.save(Path(folder, "public.docx"))
