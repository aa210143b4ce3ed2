import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hf_kgd.models.skt.dialogue_rows import Candidate, Turn
from hf_kgd.models.skt.faithfulness import is_faithful, tidy
from hf_kgd.models.skt.replying import DOUBT, HEDGE, grounded, quotation

WORDS = ["the", "The", "fee", "is", "not", "due", "unless", "(members", "only)", "up", "to", "30", "-18", "°C", "*.tmp"]
MARKS = ["However,", "Also,", ",", ".", "a", "`", '"', "'", "\n", "\xa0", "", "Add", "If", "it's"]
TEXTS = st.lists(st.sampled_from(WORDS + MARKS), max_size=10).map(" ".join) | st.text(max_size=20)


def shown(draft, source, line="Hm."):
    return grounded(draft, (Turn(line, (Candidate("", source),)),), 0)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("Return it within 30 days (unless the seal is broken).", " (unless the seal is broken)", ""),
        ("Parking is free (members only).", " (members only)", ""),
        ("It is free for EU customers.", " for EU customers", ""),
        ("We pay up to £120.", "up to ", ""),
        ("If we agree, You may go.", "If we agree, ", ""),
        ("Parts are covered; water damage is excluded.", "; water damage is excluded", ""),
        ("It is free. Terms apply.", " Terms apply.", ""),
        ("Delivery is free.[1]", "[1]", ""),
        ("It is not due.", "not ", ""),
        ("It is due.", "is", "isn't"),
        ("It is due.", "It", "No, it"),
        ("It is due.", "It", "Therefore, it"),
        ("It is due?", "?", "."),
        ("Ada pays Tom.", "Ada pays Tom", "Tom pays Ada"),
        ("It is 12 for adults and 7 for children.", "12 for adults and 7", "7 for adults and 12"),
        ("Write to it_help@example.com.", "_", " "),
        ("See example.com/Forms?id=2.", "F", "f"),
        ("Keep it at -18 °C.", "-", ""),
        ("It draws 5 mW.", "mW", "MW"),
        ("It has 24 m².", "²", "2"),
        ("It holds 2*3*4 boxes.", "*", ""),
        ("Edit __init__.py first.", "__", ""),
        ("Pass --no-cache to it.", "--", "-"),
        ("git add .", " .", "."),
        ("ls lists files.", "ls", "Ls"),
        ("a is a list.", "a is", "A is"),
        ("IT staff may enter.", "IT", "It"),
        ("Run cut -d , -f 1 on it.", " ,", ","),
        ('Type "red , blue" here.', " ,", ","),
        ("Type `red , blue` here.", " ,", ","),
        ("Run:\nmake\nmake test", "\n", " "),
    ],
)
@pytest.mark.parametrize("lead_in", ["", "I know that "])
def test_a_draft_that_changes_its_source_is_quoted(source, old, new, lead_in):
    assert shown(lead_in + source.replace(old, new), source) == f'"{source}"'


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("However, the fee is not due.", "The fee is not due."),
        ("you may go , if it is dry.  Ask first.", "You may go, if it is dry. Ask first."),
        (" It is 5\xa0km. ", "It is 5 km."),
        ("Also, it is due (members only).", "I have read that it is due (members only)."),
        ("I know that it is due.", "I know that it is due."),
        ("It is due.", f"{DOUBT} It is due."),
    ],
)
def test_harmless_edits_are_shown(source, reply):
    assert shown(reply, source) == reply


@given(TEXTS)
def test_a_text_and_its_tidy_form_are_faithful(text):
    assume(text.strip())
    assert is_faithful(text, text)
    assert is_faithful(tidy(text), text)


@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=10), st.data())
def test_no_word_may_be_dropped_added_or_moved(words, data):
    other = data.draw(st.permutations(words) | st.lists(st.sampled_from(words), max_size=11))
    assume(" ".join(other).lower() != " ".join(words).lower())
    assert not is_faithful(" ".join(other), " ".join(words))


@given(TEXTS, TEXTS, st.booleans())
def test_whatever_the_draft_the_reply_holds_its_source_and_its_hedge(source, other, copies):
    reply = shown(f"{HEDGE} {source}" if copies else HEDGE + other, source)
    assert reply.startswith("I'm not sure")
    assert "".join(tidy(source).split())[1:] in "".join(reply.split())


def test_a_quotation_keeps_lines_and_indentation():
    assert quotation("\n  if x:\n      y  = 1\n") == '"  if x:\n      y  = 1"'
    assert quotation(" It is red. ") == '"It is red."'


def test_a_hedge_outlives_its_draft():
    assert shown(f"{HEDGE} it is free.", "It is free (members only).") == f'{DOUBT} "It is free (members only)."'


@pytest.mark.parametrize(
    "order",
    [
        "Add lime.",
        "Add fresh lime juice.",
        "Check tyres are inflated.",
        "Get started in minutes.",
        "Afterwards rinse it.",
        "Stir well, it thickens.",
        "Every morning, water the seedlings.",
        "If the screen is frozen, hold the button.",
        "In an emergency call 112.",
    ],
)
def test_no_lead_in_comes_before_an_order(order):
    lowered = order[0].lower() + order[1:]
    assert shown(f"I know that {lowered}", order, line=lowered) == order
    assert shown(f"{HEDGE} {lowered}", order, line=lowered) == f"{DOUBT} {order}"


def test_only_a_common_word_loses_its_capital():
    assert shown("I know that makefile is read first.", "Makefile is read first.") == "Makefile is read first."
    assert shown("I know that lime is sour.", "Lime is sour.", line="I like limes.") == "I know that lime is sour."
    assert shown("I know that Marn is an isle.", "Marn is an isle.") == "I know that Marn is an isle."
