"""Both kinds of study in a browser."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from hf_kgd.experiments.ratings.reading import read_ratings
from hf_kgd.serving.ratings.app import create_app

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "is_mobile": True}


def sign_in(page, name):
    expect(page.get_by_label("Your name")).to_be_focused()
    page.keyboard.type(f"{name}\n")
    expect(page.locator("#rater")).to_have_text(name.lower())


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_replies_are_rated_blind_by_keyboard_through_a_restart(study, running, visit):
    def type_scores():
        page.keyboard.press("Tab")
        for reply in page.locator("#reply-list p").all_inner_texts():
            page.keyboard.type(f"{study.score_of(reply)}4")
        expect(page.get_by_role("button", name="Save and go on")).to_be_focused()

    with running(create_app(study.replies(2))) as address:
        page, answers = visit(address), []
        page.on("response", lambda response: answers.append(response))
        sign_in(page, "Ann")
        expect(page.locator("#reply-list p", has_text="<b>Dull</b>")).to_be_visible()
        type_scores()
        page.keyboard.press("Enter")
        expect(page.locator("#progress")).to_have_text("1 of 2 rated")
        assert answers and not any("secret" in text for text in [page.content(), *(own.text() for own in answers)])
        type_scores()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    with running(create_app(study.replies(2)), port=urlsplit(address).port):
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Thank you")).to_be_focused()
        page.get_by_role("button", name="Stop for now").click()
        sign_in(page, "Bob")
        page.get_by_role("button", name="Save and go on").click()  # The browser asks for the missing scores.
        expect(page.get_by_role("radio").first).to_be_focused()
    scores = sorted((own.system, own.score) for own in read_ratings(study.output) if own.aspect == "engagingness")
    assert scores == sorted([("secret-one", 1), ("secret-two", 2), ("secret-three", 3)] * 2)


def test_a_chat_on_a_phone_goes_on_after_a_restart_and_is_scored(study, running, visit):
    def say(line, turn):
        page.get_by_label(f"Your message {turn} ").fill(line)
        page.keyboard.press("Enter")
        expect(page.locator("#chat .partner")).to_have_count(turn)

    with running(create_app(study.chats())) as address:
        page = visit(address, **PHONE)
        sign_in(page, "Ann")
        expect(page.locator("#topic-list button")).to_have_count(3)
        page.locator("#topic-list button").first.tap()
        say("<img src=x> " + "long" * 40, 1)
        say("Two", 2)
        expect(page.locator("#verdict")).to_be_hidden()
    with running(create_app(study.chats()), port=urlsplit(address).port):
        page.reload()
        expect(page.locator("#chat .user").first).to_contain_text("<img src=x>")
        say("Three", 3)
        expect(page.locator("#line")).to_be_in_viewport()
        expect(page.locator("#verdict")).to_be_in_viewport()
        assert fits_its_width(page)
        say("Four", 4)
        say("Five", 5)
        expect(page.locator("#message")).to_be_hidden()
        page.get_by_role("radio", name="very much").tap()
        page.get_by_role("button", name="Save and end").tap()
        expect(page.locator("#progress")).to_have_text("1 rated")
        expect(page.get_by_role("heading", name="Pick a topic")).to_be_visible()
    assert [(own.rater, own.score) for own in read_ratings(study.output)] == [("ann", 5)]
