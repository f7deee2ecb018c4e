"""Write the number of a list item as a document shows it. Styles have Word's names."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}
_LARGEST_SPELT = 3999


def format_list_number(number: int, style: str) -> str:
    if style == "none":
        return ""
    if not 1 <= number <= _LARGEST_SPELT:
        return str(number)
    if style.endswith(("Letter", "Roman")):
        letter = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
        text = letter if style.endswith("Letter") else _roman(number)
        return text.upper() if style.startswith("upper") else text
    if style.startswith(("chinese", "taiwanese", "japanese")):
        from cn2an import an2cn

        return an2cn(number, "up" if "Legal" in style else "low")
    series = _SERIES.get(style.removesuffix("Chinese"), "")
    return series[number - 1 : number] or f"{number:0{2 if style == 'decimalZero' else 1}}"


def _roman(number: int) -> str:
    text = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text
