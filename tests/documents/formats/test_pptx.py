from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from tiny_documents import deck


def test_slides_are_pages_under_their_titles(document):
    def build(presentation):
        first, hidden, last = (presentation.slides.add_slide(presentation.slide_layouts[n]) for n in (1, 5, 6))
        first.shapes.title.text, first.placeholders[1].text = "Fares rose by 5% in May", "Gull\nPay "
        item = first.placeholders[1].text_frame.paragraphs[1]
        item.level, old, item.add_run().text = 1, item.add_run(), "7"
        old.text = "9"
        old.font._element.set("strike", "sngStrike")
        first.notes_slide.notes_text_frame.text = "Speak up."
        hidden.shapes.title.text = "Draft"
        hidden.element.set("show", "0")
        last.shapes.add_group_shape().shapes.add_textbox(0, 3_000_000, 9, 9).text = "Lowest."
        table = last.shapes.add_table(2, 2, 0, 0, 900, 900).table
        for cell, text in zip(table.iter_cells(), ["Boat", "Owner", "Gull", "Reed"], strict=True):
            cell.text = text
        data = CategoryChartData(number_format="0%")
        data.categories = ["Tern"]
        data.add_series("Share", [0.4])
        last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 1_000_000, 9, 9, data)

    read = document("a.pptx", deck(build))
    assert [(s.page, s.headings, s.plain) for s in read.sentences] == [
        *(
            (1, ("Fares rose by 5% in May",), text)
            for text in ["Fares rose by 5% in May", "Gull", "Pay 7", "Speak up."]
        ),
        *((3, ("Slide 3",), text) for text in ["Boat: Gull, Owner: Reed.", "Tern, Share: 40%.", "Lowest."]),
    ]
    assert "- Gull\n\n  - Pay 7" in read.text
    assert "hidden slides are not read: 2" in read.warning


def test_a_typed_mark_points_at_a_note_on_its_own_slide(plain):
    def build(presentation):
        for lines in [["$70", "^2"], ["^2", "In May"]], [["5", "^2"]]:
            frame = presentation.slides.add_slide(presentation.slide_layouts[1]).placeholders[1].text_frame
            for line in lines:
                paragraph = frame.add_paragraph()
                for text in line:
                    run = paragraph.add_run()
                    run.text = text.lstrip("^")
                    run.font._element.set("baseline", "30000" if "^" in text else "0")

    assert plain("a.pptx", deck(build)) == ["$70", "2 In May", "5^2"]
