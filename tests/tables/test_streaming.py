"""A large file goes through polars, a block at a time. It must give what a small one gives through the csv module."""

import csv
import gzip
import io
import json
import random
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, evaluate
from indicant.storage.files import decode
from indicant.tables import TableFile, text_files, typed_files
from indicant.tables.reading import read_table

RULES = """big = amount > 1200.5
exact = amount == 0.1 or amount == 0
recent = since >= 2024-02-03
gold = tier in ["gold", "Zürich"] and vip
over = amount >= 3 * cost
"""


@pytest.fixture(params=["small", "streamed"])
def any_size(request, monkeypatch):
    if request.param == "streamed":
        stream_in_small_blocks(monkeypatch)


def stream_in_small_blocks(monkeypatch):
    monkeypatch.setattr(text_files, "ENGINE_BYTES", 0)
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 200)
    monkeypatch.setattr(typed_files, "_BLOCK_BYTES", 20)
    monkeypatch.setattr(typed_files, "_BATCH_CELLS", 4)


def messy_file(generator):
    delimiter, newline = generator.choice(",;\t|"), generator.choice(["\n", "\r\n", "\r"])
    mark, untidy = generator.choice(".,"), generator.choice([0, 0.03, 0.2])
    amounts = ["0.1", "0.10000000000000000001", "1200.5", "1200.51", "0", "1e-999", "7", "1.200", "0.3"]
    odd = [" 5 ", "NA", "", "#REF!", "(3)", "€9"]
    notes = [f"two{newline[-1]}lines", 'a "quote"', "a;b,c|d", "=1+1", " ", "é"]
    dates = generator.choice([["2024-02-03", "2024-02-02 23:59", ""], ["03/02/2024", "02/02/2024", "13/01/2024"]])
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=newline)
    writer.writerows(
        [["Customers"], []] * generator.randint(0, 1) + [["amount", "cost", "since", "tier", "vip", "note"]]
    )
    for _ in range(60):
        amount = generator.choice(odd if generator.random() < untidy else amounts).replace(".", mark)
        tier = generator.choice(["gold", "GOLD", "zürich", "free", ""])
        note = generator.choice(notes) if generator.random() < 3 * untidy else "ok"
        row = [amount, f"0{mark}1", generator.choice(dates), tier, generator.choice(["yes", "no", ""]), note]
        writer.writerow(generator.choice([[], [""] * 6, row[:5], [*row, ""]]) if generator.random() < untidy else row)
    return text.getvalue().encode(generator.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", range(60))
def test_blocks_give_what_the_whole_file_gives(seed, cli, here, monkeypatch):
    generator = random.Random(seed)
    data = messy_file(generator)
    files = here("p.rules", RULES), here("t.csv", gzip.compress(data) if seed % 5 == 0 else data)

    def outcome():
        result = cli("eval", *files, "--json", "-o", "out.csv")
        assert result.status == 0, result.err
        return result, Path("out.csv").read_bytes(), [(c.name, c.texts) for c in read_table("t.csv").columns]

    whole = outcome()
    stream_in_small_blocks(monkeypatch)
    assert outcome() == whole


def test_duckdb_agrees_on_a_file_of_several_blocks(cli, here):
    duckdb.sql(
        """COPY (SELECT i AS id, (i * 7919 % 100000) / 40 AS amount, DATE '2024-01-01' + (i % 90)::INT AS since,
        ['gold', 'free', NULL][1 + i % 3] AS tier, i % 7 < 3 AS vip, i % 500 AS cost
        FROM range(150000) t(i)) TO 'in.csv'"""
    )
    query = "SELECT amount > 1200.5, since >= '2024-02-03', tier = 'gold' AND vip, amount >= 3 * cost FROM 'in.csv'"
    for output in ("out.csv", "out.parquet", "out.jsonl"):
        assert cli("eval", here("p.rules", RULES), "in.csv", "-o", output).status == 0
        assert duckdb.sql(f"SELECT big, recent, gold, over FROM '{output}'").fetchall() == duckdb.sql(query).fetchall()


@pytest.mark.parametrize(
    "text",
    ['id, x ,note\r\n007,"2", =A1\r\n"8",+1,"a\nb ""c"""\r\n', 'id;x;note\n007;2,50;+44 (0)20\n8;1;5" pipe\n'],
)
def test_rows_pass_through_to_the_byte(cli, here, any_size, text):
    cli("eval", here("p.rules", "r = x > 1"), here("t.csv", text), "-o", "out.csv")
    delimiter = text[2]
    written = Path("out.csv").read_bytes().decode()
    assert written.count(f"{delimiter}true") == written.count(f"{delimiter}false") == 1
    for added in ("r", "true", "false"):
        written = written.replace(f"{delimiter}{added}\r", "\r").replace(f"{delimiter}{added}\n", "\n")
    assert written == text


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('x,rate\n1.200,"3,5"\n', {}, "could be 1.200 or 1200; .*--decimal"),
        ('x,rate\n1.200,"3,5"\n', {"decimal": ","}, True),
        ('x,rate\n1.200,"3,5"\n', {"decimal": "."}, False),
        ("x,rate\n1.200,3.5\n", {}, False),
        ("x;at\n1.200;9.30\n", {}, "--decimal"),
        ("x;rate\n1.200;3,5\n", {}, True),
        ('x,y\n"1,200",1\n', {"decimal": "."}, True),
        ("x,y\n1.200,1\n" + "5,1\n" * 200 + '"2,5",1\n', {}, True),  # what settles it comes in a later block
        ("x,y\n1.200,1\n" + "5,1\n" * 200 + '5,"2,5"\n', {}, "cell A2"),
    ],
)
def test_the_decimal_mark(here, any_size, content, options, expected):
    table = TableFile(here("t.csv", content), **options)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            evaluate(RuleSet({"r": "x > 1000"}), table)
    else:
        assert evaluate(RuleSet({"r": "x > 1000"}), table)["r"][0] == expected


def test_a_later_block_settles_the_order_of_dates(here, any_size):
    table = here("t.csv", "d,y\n" + "01/02/2024,1\n" * 100 + "13/02/2024,1\n")
    assert evaluate(RuleSet({"r": "d >= 2024-02-01"}), table)["r"].all()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("1,2,3\n", "t.csv:202: this row has 3 cells"),
        ("abc,1\n", "t.csv:202: cell A202"),
        ('"1,1\n', "t.csv:202:1: .* never closed"),
    ],
)
@pytest.mark.parametrize("output", ["kept.csv", "kept.parquet"])
def test_a_late_fault_names_its_row_and_leaves_the_old_file(cli, here, any_size, bad, cause, output):
    here(output, "old")
    result = cli(
        "eval", here("p.rules", "r = x > 1"), here("t.csv", "x,y\n" + "5,1\n" * 200 + bad + "5,1\n"), "-o", output
    )
    assert result.status == 2 and re.search(cause, result.err)
    assert Path(output).read_text() == "old" and not list(Path().glob(".indicant*"))


def test_windows_1252_is_read_named_and_kept(cli, here, any_size):
    text = "city,price\r\n" + "Bern,7\r\n" * 50 + "Zürich,£5\r\n"
    files = here("p.rules", 'r = city == "Zürich" and price < 6'), here("t.csv", text.encode("cp1252"))
    result = cli("eval", *files)
    assert "Zürich,£5,true" in result.out and "t.csv was read as Windows-1252" in result.err
    cli("eval", *files, "-o", "out.csv")
    assert Path("out.csv").read_bytes().endswith("Zürich,£5,true\r\n".encode("cp1252"))
    here("p.rules", 'r = city == "Łódź"'), here("t.csv", "city\nŁódź\n".encode("cp1250"))
    assert "Łódź,true" in cli("eval", *files, "--encoding", "cp1250").out
    assert "unknown encoding" in cli("eval", *files, "--encoding", "rot13").err


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_taken_for_anything_else(text):
    assert decode(f"name,x\n{text}".encode(), "")[0] == f"name,x\n{text}"


@pytest.mark.parametrize("name", ["# of kids", "#kids"])
def test_a_header_may_start_with_a_hash(here, name):
    assert read_table(here("t.csv", f"# exported, 2024, by us\n{name},age\n1,20\n2,10\n")).names == [name, "age"]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("2024-01-01 09:00", "2024-01-01 17:00"),
        ("9:00", "5:00 PM"),
        ("2024-01-01T10:00:00+02:00", "2024-01-01T09:00:00Z"),
        ("13.01.2024 09:00:00.25", "13.01.2024 09:00:00.5"),
    ],
)
def test_times_of_day_are_kept(here, any_size, early, late):
    table = here("t.csv", f"a,b\n{early},{late}\n{late},{early}\n")
    assert evaluate(RuleSet({"r": "a < b", "s": "a == b"}), table).to_numpy().tolist() == [
        [True, False],
        [False, False],
    ]


TYPED = {
    "id": [2**60 + 1, 2**60, None],
    "price": [Decimal("0.10"), Decimal("0.11"), None],
    "at": [datetime(2024, 2, 3, 9, 30), datetime(2024, 2, 2, 23, 59), None],
    "tier": ["Gold", "=1+1", None],
    "tags": [["a"], [], None],
}
ON_TYPED = f'a = id > {2**60}\nb = price == 0.1\nc = at == 2024-02-03\nd = tier == "gold"\n'


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pa.table, lambda data: pd.DataFrame(data, dtype=object)])
def test_frames_of_every_kind(kind):
    values = evaluate(RuleSet.parse(ON_TYPED), kind(TYPED))
    assert values.head(2).to_numpy().tolist() == [[True] * 4, [False] * 4] and values.iloc[2].isna().all()


def test_a_sparse_column():
    assert evaluate(RuleSet({"r": "x > 1"}), pd.DataFrame({"x": pd.arrays.SparseArray([0, 2])}))["r"].tolist() == [
        False,
        True,
    ]


def test_parquet_keeps_its_types_in_every_format(cli, here, any_size):
    pl.DataFrame(TYPED).write_parquet("in.parquet")
    for output in ("out.parquet", "out.csv", "out.xlsx", "out.jsonl"):
        assert cli("eval", here("p.rules", ON_TYPED), "in.parquet", "-o", output).status == 0
    written = pl.read_parquet("out.parquet")
    assert written.select(list(TYPED)).equals(pl.DataFrame(TYPED)) and written["d"].to_list() == [True, False, None]
    assert list(csv.reader(Path("out.csv").read_text().splitlines()))[2][:5] == [
        str(2**60),
        "0.11",
        "2024-02-02T23:59:00.000000",
        " =1+1",
        "[]",
    ]
    row = [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2]]
    assert row == [str(2**60 + 1), 0.1, TYPED["at"][0], "Gold", '["a"]', True, True, True, True]
    assert json.loads(Path("out.jsonl").read_text().splitlines()[0])["tags"] == ["a"]


def test_text_gets_a_type_only_where_that_loses_nothing(cli, here, any_size):
    rows = "1,007,1.5,1.50,true,2024-01-31\n" * 20 + "2,8,2,2,false,\n"
    cli("eval", here("p.rules", "r = n > 1"), here("t.csv", "n,zip,x,price,ok,day\n" + rows), "-o", "out.parquet")
    assert pl.read_parquet("out.parquet").row(0) == (1, "007", 1.5, "1.50", True, date(2024, 1, 31), False)


def test_json_lines_keep_their_text(cli, here, any_size):
    text = '{"x": 1.50, "deep": {"a": [1]}}\n\n{}\n{"x":NaN,"late":"NaN"}\n{"x":2,"late":"k"}\n'
    cli("eval", here("p.rules", 'r = x > 1.5 and late == "k"'), here("t.jsonl", text), "-o", "out.jsonl")
    expected = '{"x": 1.50, "deep": {"a": [1]},"r":false}\n{"r":null}\n'
    expected += '{"x":NaN,"late":"NaN","r":false}\n{"x":2,"late":"k","r":true}\n'
    assert Path("out.jsonl").read_text() == expected


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("t.jsonl", '{"x": 1}\n{"x": }\n', "t.jsonl:2:7: this line is not JSON"),
        ("t.jsonl", '{"x": 1}\n[2]\n', "t.jsonl:2:1: each line must hold one JSON object"),
        ("t.jsonl", '{"x": NaN}\n{"x": Infinity}\n', "t.jsonl:2:1: this line is not JSON: Infinity"),
        ("t.jsonl", '{"x": [1]}\n', "not single values"),
        ("t.parquet", "PAR1 cut short", "not a readable Parquet file"),
    ],
)
def test_bad_typed_files(cli, here, file, content, cause):
    result = cli("eval", here("p.rules", "r = x > 1"), here(file, content))
    assert result.status == 2 and cause in result.err


def test_a_small_table_needs_no_engine_and_may_be_piped(process, here):
    result = process("eval", here("p.rules", "r = x > 1"), "-", stdin="x\n2\n", PYTHONPROFILEIMPORTTIME="1")
    assert result.stdout == "x,r\n2,true\n" and "numpy" in result.stderr and "polars" not in result.stderr
