from pathlib import Path

import openpyxl
import pytest

from indicant.learners import DistinctionClassifier


@pytest.fixture
def predict(cli, here):
    model = DistinctionClassifier().fit([[x] for x in range(100)], ["007"] * 50 + ["=1+1"] * 50)
    model.save("m.model")
    return lambda *options: cli("predict", "m.model", here("t.csv", "x0,note\n3,a\n97,b\n,c\n"), *options)


def test_a_workbook_keeps_text_as_text(predict):
    assert "x0 is missing in 1 row" in predict("-o", "p.xlsx").err
    header, low, high, unknown = openpyxl.load_workbook("p.xlsx").active.rows
    assert [cell.value for cell in header] == ["x0", "note", "prediction", "probability"]
    assert [(row[0].value, row[2].value, row[2].data_type) for row in (low, high)] == [
        (3, "007", "s"),
        (97, "=1+1", "s"),
    ]
    assert low[3].value > 0.9 and unknown[3].value == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("name, delimiter", [("p.csv", ","), ("p.TSV", "\t"), ("p.out", ",")])
def test_text_is_delimited_as_its_name_says(predict, name, delimiter):
    predict("-o", name)
    rows = [line.split(delimiter)[:3] for line in Path(name).read_text().splitlines()]
    assert rows[:3] == [["x0", "note", "prediction"], ["3", "a", "007"], ["97", "b", " =1+1"]]


def test_explanations_are_a_column_of_a_table(predict):
    predict("--explain", "-o", "p.xlsx")
    sheet = openpyxl.load_workbook("p.xlsx").active
    assert sheet["E1"].value == "explanation" and "→ 007" in sheet["E2"].value
    assert predict("--explain").out.startswith("row 2\nbase")


def test_another_format_is_refused(predict):
    assert predict("-o", "p.ods").status == 2 and not Path("p.ods").exists()
