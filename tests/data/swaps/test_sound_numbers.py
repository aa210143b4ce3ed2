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
        ("Founded 1537 by monks.", "year"),
        ("It dates to 1537.", "year"),
        ("1537 saw it open.", "year"),
        ("They cite the famous 1537 ruling.", "year"),
        ("It is so (Voss, 1537).", "year"),
        ("In March 1537 troops left.", "year"),
        ("The 1537 workers' strike failed.", None),
        ("It rose from 1500 to 1720.", None),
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


@pytest.mark.parametrize("count", ["about 1500 died", "1500 were killed", "they lost 1537", "they sold 1500 fish"])
def test_a_count_without_a_plural_noun_stays_too(count):
    for new in draw(10, "When?", f"In 1512, {count}.", "1512"):
        assert new["context"].endswith(f", {count}.")


@pytest.mark.parametrize("context", ["It opened at Easter 1887.", "By 1887 workers had built it.", "Done: 1887"])
@pytest.mark.parametrize("question", ["When was it built?", "It was built when?"])
def test_a_number_that_alone_answers_when_is_a_year(context, question):
    assert one_swap(context, "1887", question)["swaps"][0]["type"] == "year"


def test_a_question_uses_a_year_as_its_context_does():
    new = one_swap("In 1994 it sold well.", "well", "How were 1994 sales?")
    assert new["question"] == f"How were {new['context'].split()[1]} sales?" != "How were 1994 sales?"


@pytest.mark.parametrize(("date", "expected"), [("the 1500s", {1400, 1600}), ("1200 BC", {1100, 1300})])
def test_a_century_or_an_estimate_moves_by_a_century(date, expected):
    assert answers(draw(2, "When?", f"It fell in {date}.", re.search(r"\d+", date)[0])) == expected


def test_no_year_passes_a_number_that_may_be_a_year():
    assert answers(draw(11, "When?", "After Expo 2000 it closed, in 2002.", "2002")) == set(range(2001, 2013)) - {2002}


def test_a_year_stays_within_a_period_that_the_text_names():
    swapped = draw(4, "When?", "It sank in 1944, during World War II.", "1944")
    assert answers(swapped) == {1941, 1942, 1943, 1945}


@pytest.mark.parametrize("period", ["Orm's reign", "the Tarn War", "the invasion of Vale", "the late 19th century"])
def test_a_year_moves_little_beside_a_period_of_unknown_years(period):
    assert answers(draw(6, "When?", f"It sank in 1880, in {period}.", "1880")) == set(range(1877, 1884)) - {1880}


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
        ("It spans the 20th century (1901-2000), and peaked in 1950.", "1950"),
        ("It fell in the 1500s, in the 16th century.", "1500"),
        ("It fell in the 1500s, by 1540.", "1500"),
        ("It raised 1.5 billion yuan (~US$208 million).", "1.5"),
        ("They made a midseason deal in June.", "June"),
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
