"""Tables for a notebook."""

from exactbwr.results.tables import ROWS, html_table


def test_users_text_stays_text():
    table = html_table(["<h>"], [["a&b"]], "first\n\n<second>")
    assert (
        "<p>first</p><p>&lt;second&gt;</p><table><tr><th>&lt;h&gt;</th></tr><tr><td>a&amp;b</td></tr></table>" in table
    )


def test_rows_that_were_left_out_are_counted():
    assert ROWS == 20
    assert "more" not in html_table(["h"], [])
    assert "more" not in html_table(["h"], [["a"]], total=1)
    assert "<td>... and 1 more</td>" in html_table(["h"], [["a"]], total=2)
