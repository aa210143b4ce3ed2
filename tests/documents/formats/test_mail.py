from email.message import EmailMessage

import pytest

from hf_kgd import InputError


def test_a_mail_stands_under_its_subject_and_date(document):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "Café", "Zoë <z@example.org>", "Mon, 1 Feb 2021 09:30:00 +0100"
    mail.set_content("Pay 9 7 €.")
    mail.add_alternative("<p>Pay <s>9</s> 7 €.</p>", subtype="html", charset="cp1252")
    mail.add_attachment("Not this.", filename="bill.txt")
    read = document("a.eml", mail.as_bytes())
    assert [s.plain for s in read.sentences] == [
        "From: Zoë <z@example.org>",
        "Date: 1 February 2021, 09:30 +0100",
        "Pay 7 €.",
    ]
    assert read.sentences[-1].headings == ("Café", "1 February 2021")
    assert "attachments are not read: bill.txt" in read.warning


def test_plain_text_is_unwrapped_and_keeps_its_lists(document):
    mail = "Subject: Trip\r\nDate: soon\r\n\r\nZoë sails on the\r\ntide.\r\n\r\n1. Pack\r\n   * boots\r\n2. Go"
    assert document("a.eml", mail).text.split("\n\n") == [
        "Trip",
        "Zoë sails on the tide.",
        "1. Pack",
        "  - boots",
        "2. Go",
    ]


def test_a_malformed_address_is_quoted_as_it_stands(plain):
    assert plain("a.eml", "From: a@[b:;\n\nHello.") == ["From: a@[b:;", "Hello."]


@pytest.mark.parametrize(
    ("mail", "message"),
    [
        ("Just text.", "is not a mail"),
        ("Content-Type: multipart/mixed; boundary=a\n\nLost.", "damaged"),
        ("Content-Type: message/rfc822\n\n" * 110, "nested more than 100"),
        ("Content-Type: message/rfc822\n\n" * 3000, "nested"),
        ("Subject: " + "a " * 30_000, "which is the limit"),
    ],
    ids=range(5),
)
def test_bad_mail_is_named(read, mail, message):
    with pytest.raises(InputError, match=rf"a\.eml.*{message}"):
        read("a.eml", mail)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("plain", "It is 7.\n> It is 9.\nPay now.\n\nFrom: Reed\nSent: Monday\n\nIt is 8."),
        ("html", "It is 7.<blockquote type=cite>It is 9.</blockquote>Pay now.<p>From: Reed<br>Sent: Monday<p>It is 8."),
    ],
)
def test_what_a_reply_quotes_is_not_its_own_words(read, kind, body):
    mail = f"Subject: Fee\nDate: Mon, 1 Feb 2021 09:30:00 +0100\nContent-Type: text/{kind}\n\n{body}"
    under = {sentence.plain: sentence.headings for sentence in read("a.eml", mail)}
    assert under["It is 7."] == under["Pay now."] == ("Fee", "1 February 2021")
    assert under["It is 9."] == under["It is 8."] == ("Fee", "Quoted from an earlier mail")
