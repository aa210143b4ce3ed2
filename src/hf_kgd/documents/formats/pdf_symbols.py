"""Ticks in LibreOffice's PDFs. It draws Symbol and Wingdings 2 with one font, and keeps codes that the two share."""

from .inline import in_font

# The width and height, in ems, of the ink with which OpenSymbol draws Wingdings 2's ticks, crosses and boxes.
_INK = {"\uf04f": (0.461, 0.573), "\uf050": (0.677, 0.643), "\uf052": (0.779, 0.762)}
_INK |= dict.fromkeys("\uf051\uf053\uf054\uf0a3", (0.723, 0.723))
_TOLERANCE = 0.015


def in_open_symbol(code: str, width: float, height: float) -> str:
    r"""The tick that has this code and size, or else the code.

    >>> in_open_symbol("\uf050", 0.68, 0.64), in_open_symbol("\uf050", 0.72, 0.66)  # The second is Symbol's Π.
    ('✓', '\uf050')
    """
    sides = zip(sorted(_INK.get(code, ())), sorted((width, height)), strict=False)  # It may lie on its side.
    is_tick = code in _INK and all(abs(known - seen) < _TOLERANCE for known, seen in sides)
    return in_font(code, "Wingdings 2") if is_tick else code
