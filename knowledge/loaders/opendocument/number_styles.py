"""Write an OpenDocument number style in Excel's notation, so that all workbooks are read alike."""

from typing import Any

from .package import NUMBER, STYLE, Package


def number_format(package: Package, cell_style: str | None) -> str:
    names = (s.get(f"{STYLE}data-style-name") for s in package.lineage("table-cell", cell_style))
    style = package.number_styles.get(next(filter(None, names), None))
    if style is None:
        return ""
    sections = [
        f"[{case.get(f'{STYLE}condition', '').removeprefix('value()').replace('!=', '<>')}]"
        + _section(package.number_styles.get(case.get(f"{STYLE}apply-style-name"), []))
        for case in style.iterchildren(f"{STYLE}map")
    ]
    return ";".join([*sections, _section(style)])


def _section(style: Any) -> str:
    code = ""
    for part in style:
        if part.tag in (f"{NUMBER}text", f"{NUMBER}currency-symbol"):
            text = "".join(f"\\{character}" for character in part.text or "")
            # A per cent sign multiplies only in a style of that kind.
            code += text.replace("\\%", "%") if style.tag == f"{NUMBER}percentage-style" else text
        elif part.tag == f"{NUMBER}number":
            code += _digits(part)
        elif str(part.tag).startswith(NUMBER) and not part.tag.endswith("}fill-character"):
            code += "General"
    return code


def _digits(number: Any) -> str:
    digits = "0" * min(int(number.get(f"{NUMBER}min-integer-digits", 1)), 30) or "#"
    for inside in number.iterchildren(f"{NUMBER}embedded-text"):
        if inside.text == ".":
            digits = "0\\." + "0" * min(int(inside.get(f"{NUMBER}position", 0)), 30)
    return digits + "," * number.get(f"{NUMBER}display-factor", "").count("000")
