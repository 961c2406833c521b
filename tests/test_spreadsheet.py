import pandas as pd
import pytest

from rso import spreadsheet
from rso.errors import RsoError
from rso.papers.replication.published import Published
from tests.helpers import ROOT


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",10000,1000,", ',"10,000","1,000",'),
        lambda text: "Scores\n\n" + text.upper().replace("\n", ",\r\n"),
        lambda text: text.replace(",", ";").replace("0; 2", "0, 2").replace(".", ","),
    ],
)
def test_the_published_scores_survive_a_spreadsheet(tmp_path, save):
    (tmp_path / "saved.csv").write_text(save((ROOT / "config/published.csv").read_text()))
    saved, clean = Published(tmp_path / "saved.csv"), Published(ROOT / "config/published.csv")
    pd.testing.assert_frame_equal(
        saved.table.reset_index(drop=True), clean.table.reset_index(drop=True)
    )


def test_a_number_that_may_be_thousands_is_read_only_if_the_file_shows_its_decimal_mark():
    def numbers(*cells):
        return spreadsheet.of_text("a;b\n1;" + "\n1;".join(cells), "f", ["a", "b"]).numbers("b")

    assert (
        numbers("148,955", "7,5").tolist() == numbers("148.955", "7.5").tolist() == [148.955, 7.5]
    )
    for cells in (["148,955", "7"], ["148.955", "7,5"]):
        with pytest.raises(RsoError, match=r"row 2, column b.*thousands"):
            numbers(*cells)
