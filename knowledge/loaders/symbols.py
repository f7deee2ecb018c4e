"""Write what a font of symbols draws: an `m` in Symbol is `μ`, and a `þ` in Wingdings a tick."""

SYMBOL_FONTS = ("Symbol", "Webdings", "Wingdings", "Wingdings 2", "Wingdings 3")
_PRIVATE_SYMBOLS = range(0xF020, 0xF100)  # Office often stores such a font's codes here.


def as_drawn(text: str, font: str | None) -> str:
    if font not in SYMBOL_FONTS:
        return text
    from mammoth.docx.dingbats import dingbats

    codes = (code & 0xFF if code in _PRIVATE_SYMBOLS else code for code in map(ord, text))
    return "".join(chr(dingbats.get((font, code), code)) for code in codes)
