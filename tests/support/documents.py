"""Small PDFs, pictures and workbooks, made from nothing."""

import io
import os
import shutil

import openpyxl
import pytest
from PIL import Image, ImageDraw, ImageFont

NOTICE = (
    "The rain tank holds 200 litres of water.",
    "The water must not be used for drinking.",
    "The tank is cleaned every spring with a brush.",
)


def require_tesseract():
    if not shutil.which("tesseract"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Tesseract is missing")


def line(text, x, y, size=10, font="F1", mode=0):
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {mode} Tr {x} {y} Td ({escaped}) Tj ET"


def column(texts, x=72, top=700):
    return [line(text, x, top - 12 * at) for at, text in enumerate(texts)]


def pdf(*pages, trailer=""):
    """Each page is a list of `line`s. F1 is plain and F2 is bold."""
    fonts = " ".join(
        f"/F{n} <</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
        for n, name in ((1, "Helvetica"), (2, "Helvetica-Bold"))
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        stream = "\n".join(page)
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>>>"
        )
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    text, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(f"{len(text):010} 00000 n \n")
        text += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + end).encode("cp1252")


def picture(texts=NOTICE, format="PNG", paper="white", turned=False, **options):
    sheet = Image.new("RGB" if paper == "white" else "RGBA", (900, 260), paper)
    for at, text in enumerate(texts):
        ImageDraw.Draw(sheet).text((40, 40 + 42 * at), text, "black", ImageFont.load_default(30))
    if turned:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = 6
        sheet = sheet.rotate(90, expand=True)
    sheet.save(saved := io.BytesIO(), format, **options)
    return saved.getvalue()


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()
