PAGE = """
Guide
=====

See :ref:`the *map* <map>` and :func:`~lamp.light`, or ``x``. [1]_

.. versionadded:: 2.0
   :hidden:

   It is **new**.

.. code-block:: python
   :caption: Lighting

   if dark:
       light()

Fee
    9 euros

====  =====
Boat  Owner
====  =====
Gull  Reed
====  =====

.. A comment.

.. [1] Later.
"""


def test_marks_and_sphinxs_directives_leave_their_text(document):
    read = document("a.rst", PAGE)
    assert read.text.split("\n\n")[:7] == [
        "Guide",
        "See the *map* and lamp.light, or x.",
        "versionadded: 2.0",
        "It is new.",
        "if dark:\n    light()",
        "Fee: 9 euros",
        "Boat: Gull, Owner: Reed.",
    ]
    assert read.sentences[-1].plain.endswith("Later.")
    assert "comment" not in read.text


def test_no_other_file_is_opened(document, tmp_path):
    (other := tmp_path / "other.svg").write_text("<p>Terns</p>")
    directives = [f"include:: {other}", f"raw:: html\n   :file: {other}", f"csv-table::\n   :file: {other}"]
    directives.append(f"image:: {other}\n   :loading: embed")
    read = document("a.rst", "Gulls fly.\n\n.. " + "\n\n.. ".join(directives))
    assert read.text == "Gulls fly."
    assert "other.svg" in read.warning


def test_raw_html_and_a_striking_role_read_as_they_are_shown(plain):
    page = ".. role:: strike\n\nPay :strike:`9` 7.\n\n.. raw:: html\n\n   <p>In cash.</p>"
    assert plain("a.rst", page) == ["Pay 7.", "In cash."]
