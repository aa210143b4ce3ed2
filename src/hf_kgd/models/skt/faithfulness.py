"""Whether a reply says all that its source says, and nothing else.

No list of words finds every condition: "(members only)" and "for EU customers" look like any other aside. So a reply
must match its source character for character, apart from the few edits of `tidy`, which cannot change a claim.
"""

import re

# These words open a subject, never an order. "IT" and the "a" of "a is a list" are names.
OPENS_WITH_SUBJECT = re.compile(
    r"(?i:a(?! (?:is|has|and|or|can|must)\b)|an|the|this|these|those|there|it|its|he|his|she|her|they|their|we|our|you"
    r"|your|most|many|some|all|each|every|both)(?<![A-Z]{2})(?=(?:['\u2019][a-z]{1,2})? [^\W_])"
)
# These tie a sentence to the one before it, which the listener has not heard.
_LINK = re.compile(
    r"^(?:(?:However|Also|Thus|Therefore|Additionally|Moreover|Furthermore|In addition), )+"
    rf"(?={OPENS_WITH_SUBJECT.pattern}|[A-Z])"
)
_NO_BREAK_SPACE = re.compile("[\xa0\u202f]")
_SPACE_BEFORE_COMMA = re.compile(r"(?<!\S)([^\W_]{2,}) (?=,(?: +[^\W_]{2}|$))")  # but not in "cut -d , -f 1"
_SECOND_SPACE = re.compile(r"(?<=[a-z][.,!?] ) +(?=[^\W_])")
_WORD = re.compile(r"\w+")
_MAY_HOLD_CODE = re.compile(r"[`\n\r]")
_QUOTED = re.compile(r"""(".*"|\u201c.*\u201d|(?<!\w)'.*')""")


def tidy(text: str) -> str:
    """The text with a capital, and without an opening link word or stray spaces. Code and quoted words stay as written.

    >>> tidy("However, the lamp is lit at dusk , unless it snows.")
    'The lamp is lit at dusk, unless it snows.'
    >>> tidy("git add .")
    'git add .'
    """
    text = text.strip()
    if _MAY_HOLD_CODE.search(text):
        return text
    parts = _QUOTED.split(text)
    parts[::2] = map(_without_stray_spaces, parts[::2])
    text = _LINK.sub("", "".join(parts))
    return text[0].upper() + text[1:] if OPENS_WITH_SUBJECT.match(text) else text


def is_faithful(reply: str, source: str) -> bool:
    """Whether the reply is its source, with none, some or all of the edits of `tidy`.

    >>> source = "Also, you may return it within 30 days (unless the seal is broken)."
    >>> is_faithful("You may return it within 30 days (unless the seal is broken).", source)
    True
    >>> is_faithful("You may return it within 30 days.", source)
    False
    """
    adds_words = not set(_WORD.findall(reply.lower())) <= set(_WORD.findall(source.lower()))  # such as a link word
    return tidy(reply) == tidy(source) != "" and not adds_words


def _without_stray_spaces(text: str) -> str:
    return _SECOND_SPACE.sub("", _SPACE_BEFORE_COMMA.sub(r"\1", _NO_BREAK_SPACE.sub(" ", text)))
