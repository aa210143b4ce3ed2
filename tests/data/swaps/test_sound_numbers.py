"""A number moves as what it is used as, and stays where the text says what it must be."""

import re

import pytest
from tiny_ner import row

from hf_kgd import InputError, TypeSwaps


def one_swap(context, answer, question="What?"):
    try:
        [new] = TypeSwaps([row(question, context, answer)], ner_model="none").draw(1)
    except InputError:
        return None
    return new


def draw(count, question, context, answer):
    return TypeSwaps([row(question, context, answer)], ner_model="none").draw(count)


def answers(swapped):
    return {float(new["answers"]["text"][0].replace(",", "")) for new in swapped}


@pytest.mark.parametrize(
    ("context", "kind"),
    [
        ("They sent 1500 soldiers.", "quantity"),
        ("They sent 1500 armed guards.", "quantity"),
        ("The 1500 soldiers left.", "quantity"),
        ("It was held by 1500 men.", "quantity"),
        ("It took between 1500 and 1900 workers.", "quantity"),
        ("It is 1500 metres long.", "quantity"),
        ("It is a 1500-metre race.", "quantity"),
        ("It cost $1500.", "quantity"),
        ("It has 1537 rooms.", "quantity"),
        ("It was built in 1500.", "year"),
        ("It was built around 1500.", "year"),
        ("In 1500 soldiers took the town.", "year"),
        ("They fled the 1537 riots.", "year"),
        ("They signed the Treaty of 1537.", "year"),
        ("Voss (1537) agrees.", "year"),
        ("It ended in 1500 deaths.", None),
        ("It has a population of 1500.", None),
        ("They met in room 1537.", None),
        ("It runs Portal 1500.", None),
    ],
)
def test_four_digits_are_a_year_only_where_they_are_used_as_one(context, kind):
    new = one_swap(context, re.search(r"15\d\d", context)[0])
    assert (new and new["swaps"][0]["type"]) == kind


@pytest.mark.parametrize(("question", "kind"), [("How many came?", "quantity"), ("In what year?", "year")])
def test_the_question_says_what_a_bare_number_is(question, kind):
    assert one_swap("The answer is 1537.", "1537", question)["swaps"][0]["type"] == kind


def test_an_amount_stays_while_the_years_move():
    for new in draw(20, "When?", "In 1512, 1500 soldiers left, and 1512 horses.", "1512"):
        assert new["context"].endswith(", 1500 soldiers left, and 1512 horses.")


def test_no_year_passes_a_number_that_may_be_a_year():
    assert answers(draw(11, "When?", "After Expo 2000 it closed, in 2002.", "2002")) == set(range(2001, 2013)) - {2002}


@pytest.mark.parametrize("period", ["World War II", "the invasion"])
def test_a_year_stays_within_a_period_that_the_text_names(period):
    swapped = draw(6, "When?", f"It sank in 1942, during {period}.", "1942")
    assert answers(swapped) == {1939, 1940, 1941, 1943, 1944, 1945}


def test_a_recent_year_moves_less():
    assert answers(draw(20, "When?", "The app came out in 2010.", "2010")) == set(range(2000, 2021)) - {2010}


def test_games_keep_their_cycle():
    assert {year % 4 for year in answers(draw(8, "When?", "She won at the 1960 Olympics.", "1960"))} == {0}


def test_early_years_move_together():
    for new in draw(16, "When?", "He came in 792, ruled from 794 to 797, and by 801 he had won.", "801"):
        first, *others = map(int, re.findall(r"\d+", new["context"]))
        assert [year - first for year in others] == [2, 5, 9]


@pytest.mark.parametrize(
    ("context", "answer", "low", "high"),
    [
        ("It peaks at age 14.", "14", 13, 15),
        ("It has 60 rooms.", "60", 41, 89),
        ("It won 53% of the votes.", "53", 51, 79),
        ("It won 44% of the votes, and they won 52% of them.", "44", 30, 45),
    ],
)
def test_an_amount_stays_plausible(context, answer, low, high):
    count = high - low
    assert answers(draw(count, "What?", context, answer)) == set(range(low, high + 1)) - {int(answer)}
    with pytest.raises(InputError, match=f"gave only {count} "):
        draw(count + 1, "What?", context, answer)


@pytest.mark.parametrize(
    ("context", "answer"),
    [
        ("Children are 15.1% of the town, adults 65% and seniors 19.9%.", "15.1"),
        ("It has 364 places. Of those, 129 towns have a mayor and 235 villages do not.", "129"),
        ("Of 240 pupils, 25% left, and so 60 seats are free.", "240"),
        ("It has 3 lists: union, state and shared.", "3"),
        ("It has 80 rooms, twice as many as before.", "80"),
        ("Children are 0-19 years old, and adults are 20-64 years old.", "20"),
        ("It was built from 1950 to 1971, and so took 21 years.", "21"),
        ("It is open 24 hours a day.", "24"),
        ("See chapter 14 for details.", "14"),
        ("It holds 330,000 m3 (270 acre feet).", "330,000"),
        ("It opened in July, in the heat of summer.", "July"),
        ("It opened on 25 December, at Christmas.", "25 December"),
        ("It is shut on Sunday, as all weekend.", "Sunday"),
    ],
)
def test_what_follows_from_the_rest_of_the_text_stays(context, answer):
    assert one_swap(context, answer) is None
