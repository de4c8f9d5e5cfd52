"""Write unicode_tables.inc beside this file. Run it with Python 3.11, which has Unicode 14."""

import sys
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

# Python lacks these three properties. Each list holds the first and last codes of its ranges.
# fmt: off
INVISIBLE = [  # Default_Ignorable_Code_Point
    (0xAD, 0xAD), (0x34F, 0x34F), (0x61C, 0x61C), (0x115F, 0x1160), (0x17B4, 0x17B5),
    (0x180B, 0x180F), (0x200B, 0x200F), (0x202A, 0x202E), (0x2060, 0x206F), (0x3164, 0x3164),
    (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF), (0xFFA0, 0xFFA0), (0xFFF0, 0xFFF8), (0x1BCA0, 0x1BCA3),
    (0x1D173, 0x1D17A), (0xE0000, 0xE0FFF),
]
UNSPACED = [  # The blocks of Thai, Lao, Myanmar, Khmer, kana and Han
    (0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3000, 0x30FF), (0x31F0, 0x31FF),
    (0x3400, 0x9FFF), (0xA9E0, 0xA9FF), (0xAA60, 0xAA7F), (0xF900, 0xFAFF), (0xFF66, 0xFF9F),
    (0x16FE3, 0x16FE3), (0x1AFF0, 0x1B16F), (0x20000, 0x3FFFF),
]
PICTOGRAPHS = [  # The blocks of emoji, technical signs, shapes and dingbats
    (0x2300, 0x23FF), (0x25A0, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF),
]
# fmt: on
# The emoji outside those blocks.
OTHER_EMOJI = "©®‼⁉™↔↕↖↗↘↙↩↪Ⓜ⤴⤵〰〽㊗㊙"
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)
IOTA_SUBSCRIPT = "\u0345"
HEADER = """\
// Written by make_unicode_tables.py from Unicode 14. Do not edit.
// clang-format off
"""


def is_in(ranges: list[tuple[int, int]], code: int) -> bool:
    """Tell whether one of the ranges holds the code."""
    return any(first <= code <= last for first, last in ranges)


def kind_of(code: int) -> str:
    """Name the code's `CharacterKind`."""
    character = chr(code)
    category = unicodedata.category(character)
    if character.isspace():
        return "kSpace"
    if is_in(INVISIBLE, code):
        return "kInvisible"
    if character in "'\u2019":
        return "kApostrophe"
    if character in "!?%#@" + OTHER_EMOJI or category == "Sc":
        return "kAlone"
    if category[0] == "M":
        return "kMark"
    # Unassigned codes in these blocks are where later versions put their new emoji and ideographs.
    if is_in(PICTOGRAPHS, code) and (category[0] == "S" or category == "Cn"):
        return "kAlone"
    if is_in(UNSPACED, code) and (category[0] == "L" or category in ("Nl", "Cn")):
        return "kAlone"
    return {"L": "kLetter", "N": "kDigit"}.get(category[0], "kOther")


def runs() -> Iterator[list[str]]:
    """Give the first code, the kind and the combining class of each run of like characters."""
    for (kind, combining_class), codes in groupby(
        range(sys.maxunicode + 1), lambda code: (kind_of(code), unicodedata.combining(chr(code)))
    ):
        yield [hex(next(codes)), kind] + [str(combining_class)] * (combining_class != 0)


def foldings() -> Iterator[list[str]]:
    """Give each character that folding changes, followed by what it becomes."""
    for code in range(0x80, sys.maxunicode + 1):
        parts = unicodedata.normalize("NFD", chr(code))
        # This mark folds to a letter, which must wait until the marks are in order.
        folded = "".join(part if part == IOTA_SUBSCRIPT else part.casefold() for part in parts)
        if folded != chr(code) and code not in HANGUL_SYLLABLES:
            yield [hex(ord(part)) for part in chr(code) + unicodedata.normalize("NFD", folded)]


def array(declaration: str, rows: Iterator[list[str]]) -> str:
    """Spell a C++ array in lines of 100 columns."""
    lines = [""]
    for row in rows:
        item = "{" + ",".join(row) + "},"
        if len(lines[-1] + item) > 100:
            lines.append("")
        lines[-1] += item
    return "\n".join([f"constexpr {declaration} = {{", *lines, "};\n"])


if __name__ == "__main__":
    if unicodedata.unidata_version != "14.0.0":
        sys.exit(f"Saved models need Unicode 14.0.0, not {unicodedata.unidata_version}.")
    tables = array("CodeRun kRuns[]", runs()) + array("char32_t kFoldings[][5]", foldings())
    Path(__file__).with_name("unicode_tables.inc").write_text(HEADER + tables, newline="\n")
