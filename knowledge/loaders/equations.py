"""Write an equation on one line, such as `(a+b)/2`, from Office's markup or from MathML."""

from typing import Any

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
# Each part of an equation, with what is written before it.
_MATH_PREFIXES = {"den": "/", "sup": "^", "sub": "_", "lim": "_"}
# Each MathML element, with what is written before its second and later children.
_MATHML_PREFIXES = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^"}
_MATHML_PREFIXES |= {"mover": "^", "munder": "_", "munderover": "_^"}


def equation_text(element: Any) -> str:
    name = str(element.tag).removeprefix(MATH)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr"):
        return ""
    parts = [equation_text(child) for child in element]
    text, settings = "".join(parts), element.find(f"{MATH}{name}Pr")

    def setting(key: str, default: str) -> str:
        found = None if settings is None else settings.find(f"{MATH}{key}")
        return default if found is None else found.get(f"{MATH}val", default)

    if name == "d":
        inside = setting("sepChr", "|").join(filter(None, parts))
        return f"{setting('begChr', '(')}{inside}{setting('endChr', ')')}"
    if name in ("nary", "rad", "func"):
        *before, argument = parts
        sign = {"nary": setting("chr", "∫"), "rad": "√", "func": ""}[name]
        return f"{sign}{''.join(before)}({argument})"
    if name in ("mr", "m", "eqArr"):
        return (", " if name == "mr" else "; ").join(filter(None, parts))
    if text and name in ("num", "deg", *_MATH_PREFIXES):
        return _MATH_PREFIXES.get(name, "") + _bracketed(text)
    # Without the space, two and a half would read as 21/2.
    return f" {text} " if name == "f" else text


def mathml_text(element: Any) -> str:
    name = element.tag.rpartition("}")[2]
    if name.startswith("annotation") or name == "mphantom":
        return ""
    parts = [mathml_text(child) for child in element.iterchildren("*")]
    if not parts:
        return (element.text or "").strip()
    first, *others = parts
    if name in _MATHML_PREFIXES:
        marked = zip(_MATHML_PREFIXES[name], map(_bracketed, others), strict=False)
        rest = "".join(prefix + text for prefix, text in marked)
        return f" {_bracketed(first)}{rest} " if name == "mfrac" else _bracketed(first) + rest
    if name == "msqrt":
        return f"√({''.join(parts)})"
    if name == "mroot":
        return f"√{''.join(others)}({first})"
    if name == "mfenced":
        return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
    return {"mtr": ", ", "mtable": "; "}.get(name, "").join(parts)


def _bracketed(text: str) -> str:
    return text if text.isalnum() or len(text) < 2 else f"({text})"
