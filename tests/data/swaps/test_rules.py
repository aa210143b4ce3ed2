import re
from datetime import datetime

import pytest
from tiny_ner import row

from hf_kgd import InputError, TypeSwaps


def swaps_of(question, context, *answers, count=5):
    swapped = TypeSwaps([row(question, context, *answers)], ner_model="none").draw(count)
    assert len(swapped) == count
    return swapped


def numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]


@pytest.mark.parametrize(
    ("date", "layout"),
    [
        ("December 13, 2012", "%B %-d, %Y"),
        ("13 December 2012", "%-d %B %Y"),
        ("03 Dec 2012", "%d %b %Y"),
        ("31 January 1999", "%-d %B %Y"),
        ("December 2012", "%B %Y"),
        ("2012-12-03", "%Y-%m-%d"),
        ("12/03/2012", "%m/%d/%Y"),
        ("Friday", "%A"),
    ],
)
def test_a_date_keeps_its_spelling_and_is_the_same_everywhere(date, layout):
    for swapped in swaps_of(f"What opened on {date}?", f"The mill opened on {date}, in the rain.", date, count=6):
        [new] = swapped["answers"]["text"]
        assert new != date
        day = datetime.strptime(new, layout.replace("%-d", "%d"))  # %-d is a day without a leading zero.
        assert layout == "%A" or new == day.strftime(layout.replace("%-d", str(day.day)))
        assert swapped["question"] == f"What opened on {new}?"
        assert swapped["context"] == f"The mill opened on {new}, in the rain."


def test_one_date_in_two_spellings_stays_one_date():
    suffixes = {1: "st", 21: "st", 2: "nd", 22: "nd", 3: "rd", 23: "rd"}
    for swapped in swaps_of("What opened on october 3rd?", "It opened on 3 October 1990.", "It", count=200):
        day, month = re.search(r"on (\d+) (\w+)", swapped["context"]).groups()
        assert swapped["question"] == f"What opened on {month.lower()} {day}{suffixes.get(int(day), 'th')}?"


def test_years_keep_their_distances_with_ranges_and_decades():
    context = "The 1914\u201318 war shaped the 1920s, until 1929."
    for swapped in swaps_of("What ended in 1918?", context, "war"):
        first, until, decade, last = numbers(swapped["context"])
        assert (until, decade, last) == ((first + 4) % 100, first + 6, first + 15)
        assert decade % 10 == 0
        assert numbers(swapped["question"]) == [first + 4]


def test_years_stay_in_a_century_that_the_text_names():
    swapped = swaps_of("When?", "It fell in 1803, early in the 19th century.", "1803", count=43)
    assert {numbers(new["context"])[0] for new in swapped} == set(range(1800, 1844)) - {1803}


def test_quantities_keep_their_spelling_and_order_and_never_meet():
    context = "Between 2,400 and 2,900 people paid 12.5% more for six years."
    for swapped in swaps_of("Who paid 12.5% more for 6 years?", context, "2,400 and 2,900 people", count=100):
        layout = r"Between (\d,\d00) and (\d,\d00) people paid (\d\d\.\d)% more for (\w+) years\."
        low, high, percent, years = re.fullmatch(layout, swapped["context"]).groups()
        assert low < high
        in_figures = ["two", "three", "four", "five", "six", "seven", "eight", "nine"].index(years) + 2
        assert swapped["question"] == f"Who paid {percent}% more for {in_figures} years?"


@pytest.mark.parametrize(
    "text", ["He won in 301 BC.", "He won in AD 301.", "He won in 301, at sea.", "He (301-345) won."]
)
def test_a_year_before_1000_moves_only_a_little(text):
    swapped = swaps_of("When?", text, "301", count=16)
    assert {int(new["answers"]["text"][0]) for new in swapped} == set(range(293, 310)) - {301}
    assert {swap["type"] for new in swapped for swap in new["swaps"]} == {"year"}


def test_a_quantity_before_a_year_in_brackets_is_not_taken_for_a_conversion():
    [new] = swaps_of("How many?", "It had 470 priests (1990).", "470", count=1)
    assert new["answers"]["text"] != ["470"]


def test_the_indefinite_article_stays_right():
    months = {new["answers"]["text"][0] for new in swaps_of("Which month?", "It was an April day.", "April", count=2)}
    assert months == {"August", "October"}


@pytest.mark.parametrize(
    ("context", "answer"),
    [
        ("They flew on Apollo 11.", "11"),
        ("It has three colours: red, green and blue.", "three"),
        ("It left at 10:45.", "10:45"),
        ("It has 1 wheel.", "1"),
        ("They joined the Group of 77.", "77"),
        ("It is 50 miles (80 km) long.", "50 miles"),
        ("It reaches 90-150 \xb0C (194-302 \xb0F).", "194-302"),
        ("One in four (24%) agreed.", "24%"),
        ("It closed on Good Friday.", "Good Friday"),
        ("It closed on FR\u0130DAY.", "FR\u0130DAY"),
        ("It took F\u0130VE years.", "F\u0130VE"),
        ("They met Theresa May.", "Theresa May"),
        ("It was built in 1969, and they sang of '69.", "1969"),
        ("It was built in 1969.", "69"),
        ("It was built in 1969, of wood.", "wood"),
    ],
)
def test_what_cannot_be_swapped_safely_is_left_alone(context, answer):
    with pytest.raises(InputError, match="gave only 0 distinct swaps"):
        swaps_of("What?", context, answer, count=1)


def test_a_leap_day_stays_in_a_leap_year():
    for swapped in swaps_of("When?", "It fell on 29 February 1996.", "29 February 1996", count=50):
        assert datetime.strptime(swapped["answers"]["text"][0], "%d %B %Y").year == 1996
