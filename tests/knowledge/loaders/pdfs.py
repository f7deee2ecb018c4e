"""Build small PDFs by placing each piece of text, as typesetting programs do."""

from fpdf import FPDF

from rolegraph.knowledge import Library


class Sheet(FPDF):
    """A PDF that is measured in points, with a line that `row` and `say` move down."""

    def __init__(self):
        super().__init__(unit="pt")
        self.new_page()

    def new_page(self):
        self.add_page()
        self.line_at = 110

    def put(self, x, text, *, size=10, style="", font="helvetica", align="L", lift=0):
        """Write on the current line, and return the x at which the text ends."""
        self.set_font(font, style, size)
        width = self.get_string_width(text)
        left = x - width * {"L": 0, "C": 0.5, "R": 1}[align]
        self.text(left, self.line_at - lift, text)
        return left + width

    def down(self, points=14):
        self.line_at += points

    def say(self, *lines, gap=8, x=50, **style):
        for line in lines:
            self.put(x, line, **style)
            self.down(style.get("size", 10) + 3)
        self.down(gap)

    def row(self, label, *cells, at=(340, 420, 500, 570), **style):
        self.put(50, label, **style)
        for x, cell in zip(at, cells, strict=False):
            self.put(x, cell, align="R", **style)
        self.down()

    def library(self, folder):
        self.output(folder / "a.pdf")
        return Library(folder)

    def read(self, folder):
        return self.library(folder).documents()[0]["text"]


def raw_pdf(path, content, *, font="/BaseFont/Helvetica", page="", catalog="", objects=()):
    """Write one page by hand, for what no PDF library will produce. `objects` count from 6."""
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        f"/Resources<</Font<</F 5 0 R>>>>{page}>>",
        stream(content),
        f"<</Type/Font/Subtype/Type1{font}>>",
        *objects,
    ]
    data, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(bodies, 1):
        offsets.append(f"{len(data):010} 00000 n \n")
        data += f"{number} 0 obj\n{body}\nendobj\n"
    size = len(bodies) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    trailer = f"trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    path.write_bytes((data + table + trailer).encode("latin-1"))
    return Library(path)


def stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def shown(text, x=72, y=700):
    return f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET "
