import io
import json

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterplay_engine.clock import Clock
from counterplay_engine.equilibria.solve import solve
from counterplay_engine.errors import InputError, LimitError
from counterplay_engine.games import files
from tests.references import CASES, matrices

PAYOFFS = [[1.5, -2, 0], [0.25, 4, -1]]
LABELS = (["up", "down"], ["left", "mid", "right"])
CLEAN = ",left,mid,right\nup,1.5,-2,0\ndown,0.25,4,-1\n"
LONG = [(r, c, PAYOFFS[i][j]) for i, r in enumerate(LABELS[0]) for j, c in enumerate(LABELS[1])]


def saved(save, *arguments, **keywords):
    save(file := io.BytesIO(), *arguments, **keywords)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in [
        ["Payoffs"],
        [],
        [None, *LABELS[1]],
        *([r, *p] for r, p in zip(LABELS[0], PAYOFFS, strict=True)),
    ]:
        book.active.append(row)
    return saved(book.save)


NFG_PAYOFFS = 'NFG 1 R "t" { "A" "B" } { 2 3 }\n1.5 -1.5 1/4 -1/4 -2 2 4 -4 0 0 -1 1'
NFG_OUTCOMES = """NFG 1 R "t" { "A" "B" } { { "up" "down" } { "left" "mid" "right" } } ""
{ { "" 1.5, -1.5 } { "" 0.25, -0.25 } { "" -2, 2 } { "" 4, -4 } { "" -1, 1 } }
1 2 3 4 0 5"""
LABELLED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "semicolons.csv": CLEAN.replace(",", ";"),
    "decimal_commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "bom_crlf.csv": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title.csv": "Payoffs for 2026\n\n" + CLEAN.replace("\n", "\n\n"),
    "spaces.txt": "left mid right\nup 1.5  -2 0\ndown 0.25 4 -1\n",
    "long.csv": "row,column,payoff\n" + "".join(f"{r},{c},{p}\n" for r, c, p in LONG),
    "object.json": json.dumps({"payoffs": PAYOFFS, "rows": LABELS[0], "columns": LABELS[1]}),
    "sheet.xlsx": workbook(),
    "outcomes.nfg": NFG_OUTCOMES,
}
BARE = {
    "bare.csv": "1.5,-2,0\n0.25,4,-1\n",
    "bare.txt": "1.5 -2 0\n  0.25 4 -1",
    "rows.json": json.dumps(PAYOFFS),
    "array.npy": saved(np.save, PAYOFFS),
    "array.npz": saved(np.savez, payoffs=PAYOFFS),
    "payoffs.nfg": NFG_PAYOFFS,
}
SAMPLES = {name: text.encode() if isinstance(text, str) else text for name, text in (LABELLED | BARE).items()}
SAMPLES |= {path.name: path.read_bytes() for path in sorted(CASES.glob("*.efg"))}


@pytest.mark.parametrize("name", LABELLED | BARE)
def test_each_form_gives_the_same_game(name):
    game = files.read(name, SAMPLES[name])
    assert game.payoffs.tolist() == PAYOFFS
    assert name in BARE or tuple(map(list, game.labels)) == LABELS


@pytest.mark.parametrize(
    ("name", "value"), [("short_forms", 1 / 3), ("nonterminal", 0.5), ("inner_chance", 0.9)]
)
def test_gambit_trees(name, value):
    game = files.read(f"{name}.efg", SAMPLES[f"{name}.efg"])
    assert game.units.payoff(solve(game, Clock()).value) == pytest.approx(value)


FORGETFUL = """EFG 2 R "" { "A" "B" } ""
p "" 1 1 "" { "a" "b" } 0
p "" 1 2 "" { "c" "d" } 0 t "" 1 "" { 1, -1 } t "" 2 "" { 0, 0 }
p "" 1 2 "" { "c" "d" } 0 t "" 2 t "" 1"""


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"1,2,3\n4,,6\n7,8,9", "line 2, column 2"),
        ("a.csv", b"1,2,3\n4,5\n7,8,9", "line 2 has 2 cells"),
        ("a.csv", b"1,2\n3,nan\n5,7", "line 2, column 2"),
        ("a.csv", b"1.234;2\n3;4", "ambiguous"),
        ("a.csv", b"row,column,payoff\na,x,1\na,y,2\nb,x,3", "'b'"),
        ("a.csv", b",-2,0\n0.25,4,-1\n3,2,7", "line 1, column 1"),
        ("a.csv", b",x,y\nunits,-,-\na,1,2\nb,3,4", "both look like headers"),
        ("a.csv", b"", "no row of payoffs"),
        ("a.json", b"[[1,2],[3]]", "ragged"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.nfg", (CASES / "too_few.nfg").read_bytes(), "8 payoffs.*6"),
        ("a.nfg", b'NFG 1 R "" { "A" "B" } { 1 2 } 1 1 0 0', "general-sum"),
        ("a.efg", FORGETFUL.encode(), "recall"),
        ("a.npy", saved(np.save, np.array([[{}]], object)), "a.npy"),
        ("a.pdf", b"", "cannot read .pdf"),
    ],
    ids=lambda argument: argument if isinstance(argument, str) else "",
)
def test_refusals_name_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        files.read(name, content)


def test_spaces_inside_labels_do_not_split_a_tab_separated_table():
    assert files.read("a.tsv", b"\tx\ty\nplan a\t1\t2\nb\t3\t5").labels[0] == ["plan a", "b"]


def test_a_huge_shape_is_refused_from_the_header():
    header = saved(
        np.lib.format.write_array_header_1_0,
        {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)},
    )
    for name, content in (("a.npy", header), ("a.nfg", b'NFG 1 R "" { "A" "B" } { 100000 100000 } 1 -1')):
        with pytest.raises(LimitError):
            files.read(name, content)


@given(matrices(), st.sampled_from([",", ";", "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_labelled_tables_come_back_exactly(payoffs, delimiter, newline):
    rows = [["", *(f"c{j}" for j in range(payoffs.shape[1]))]]
    rows += [[f"r{i}", *map(repr, row)] for i, row in enumerate(payoffs.tolist())]
    game = files.read("a.csv", newline.join(map(delimiter.join, rows)).encode())
    assert np.array_equal(game.payoffs, payoffs)


PIECES = st.binary(max_size=3) | st.sampled_from(
    [b'"', b"{", b"}", b",", b"\n", b"-1", b"1/0", b"9" * 30, b"1e999"]
)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=100)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), PIECES), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(name, edits):
    content = SAMPLES[name]
    for place, cut, piece in edits:
        at = int(place * len(content))
        content = content[:at] + piece + content[at + cut :]
    try:
        answer = solve(files.read(name, content), Clock())
    except InputError as refusal:
        answer = str(refusal)
    assert answer.startswith(name) if isinstance(answer, str) else answer.converged
