import datetime
import gzip
import io

import pytest
from openpyxl import load_workbook

from precedentes_core.errors import InvalidInput, Unreadable
from search.evaluation.benchmark import Benchmark, QueryConstraints, QuerySpec
from search.evaluation.pairs import build_matrix_runs, read_matrix, read_pairs, symmetrize_matrix
from search.evaluation.qrels import read_beir, read_qrels, read_records, read_trec
from search.evaluation.report import render_report
from search.evaluation.sheets import AnnotationRow, build_annotation_workbook
from search.evaluation.silver.directory import read_manifest
from search.evaluation.silver.provisions import mask_citations
from search.evaluation.summary import summarize_runs


@pytest.fixture
def write_file(tmp_path):
    def write_content(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_content


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\nq1\tação\t2\nq1\tb\t0\n",
        "q1\tação\t2\nq1\tb\t0",
        "Notas\nScore;Corpus-ID;Query-ID;obs\n2;ação;q1;x\n0;b;q1;\n",
        "q1 0 ação 2\r\n\r\nq1  Q0  b  0\r\n",
        "q1\tação\t2,0\nq1\tb\t0\nq1\tb\t0\n".encode("utf-8-sig"),
        "q1\tação\t2\nq1\tb\t0\n".encode("cp1252"),
        "q1\tação\t2\nq1\tb\t0\n".encode("utf-16"),
    ],
)
def test_qrels_are_read_in_every_format_and_encoding(write_file, content):
    assert read_qrels(write_file("qrels.txt", content)) == {"q1": {"ação": 2, "b": 0}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no grades"),
        ("q1\ta\t1\nq1\tb\n", "Line 2"),
        ("q1\ta\t1\nq1\tb\tnan\n", "Line 2"),
        ("q1\ta\t1\nq1\ta\t2\n", "differently"),
        ("q1\ta\nq1\tb\t1\n", "Line 1"),
    ],
)
def test_bad_qrels_name_the_line(write_file, content, message):
    with pytest.raises(Unreadable, match=message):
        read_qrels(write_file("qrels.txt", content))


def test_records_may_be_gzipped_and_hold_any_line_separator(write_file):
    path = write_file(
        "corpus.jsonl.gz", gzip.compress('{"_id": 7, "text": "a\u2028b", "metadata": {}}\n'.encode())
    )
    assert [(record.id, record.text) for record in read_records(path)] == [("7", "a\u2028b")]
    with pytest.raises(Unreadable, match="Line 1"):
        list(read_records(write_file("corpus.jsonl", '["a"]')))


def test_only_explicit_constraints_limit_a_query(write_file):
    directory = write_file(
        "qrels/test.tsv", 'query-id\tcorpus-id\tscore\na\t"d, ""1"""\t1\nb\td\t1'
    ).parent.parent
    lines = [
        '{"_id": "a", "text": "x", "metadata": {"date": "2019-01-08"}}',
        '{"_id": "b", "text": "y", "constraints": {"date_to": "2019-01-07"}}',
    ]
    write_file("queries.jsonl.gz", gzip.compress("\n".join(lines).encode()))
    benchmark = read_beir(directory, "test")
    assert benchmark.constraints == {"b": QueryConstraints(date_to=datetime.date(2019, 1, 7))}
    assert benchmark.qrels["a"] == {'d, "1"': 1}

    write_file("queries.jsonl", lines[1].replace("date_to", "until"))
    with pytest.raises(Unreadable, match=r"line 1 .* takes only `date_to`"):
        read_beir(directory, "test")


@pytest.mark.parametrize("content", ["", "[]", '{"format": 2, "collection": "default"}'])
def test_an_unknown_manifest_is_refused(write_file, content):
    with pytest.raises(Unreadable, match="Run `silver` again"):
        read_manifest(write_file("precedentes.json", content).parent)


def test_a_missing_split_lists_the_others(write_file):
    with pytest.raises(InvalidInput, match="splits are: dev"):
        read_beir(write_file("qrels/dev.tsv", "q\td\t1").parent.parent, "test")


def test_a_column_for_each_expert_equals_a_file_for_each(write_file):
    wide = read_pairs([write_file("all.csv", "Notas\nCaso A;Caso B;ana;rui;obs\n1;2;5;2;rever\n1;3;0;;\n")])
    files = [
        write_file("ana.csv", "case_a,case_b,score\n1,2,5\n3,1,0\n"),
        write_file("rui.csv", "case_a,case_b,nota\n2,1,2"),
    ]
    assert wide.qrels == read_pairs(files).qrels == {"1": {"2": 3.5, "3": 0}, "2": {"1": 3.5}, "3": {"1": 0}}
    assert wide.experts == read_pairs(files).experts


@pytest.mark.parametrize("line", ["1,2,alta", "1,2,-1", ",2,3", "1,2,3\n2,1,4"])
def test_bad_grades_name_the_line(write_file, line):
    with pytest.raises(Unreadable, match=r"Line \d of ana.csv"):
        read_pairs([write_file("ana.csv", f"case_a,case_b,score\n{line}\n")])


def test_matrices_are_mirrored_from_the_lower_id_and_never_retrieve_zero(write_file):
    benchmark = read_pairs([write_file("ana.csv", "case_a,case_b,score\n9,10,1\n9,11,0\n10,11,0\n")])
    matrix = read_matrix(write_file("m.csv", "query;9;10;11\n9;1;0,2;0\n10;0,9;1;0,5\n11;0,9;0,1;1\n"))
    (run,) = build_matrix_runs(benchmark, {"m": symmetrize_matrix(matrix)}, {}, "zscore").values()
    expected = {"9": ["10"], "10": ["11", "9"], "11": ["10"]}
    assert run == {query: list(map(benchmark.get_label_key, hits)) for query, hits in expected.items()}


def test_numeric_matrix_headings_match_the_row_ids(write_file):
    matrix = read_matrix(write_file("m.csv", "query,9.0,１０,11.0\n9,1,0.2,0\n10,0.9,1,0.5\n"))
    assert matrix["9"] == {"9": 1, "10": 0.2, "11.0": 0}


@pytest.mark.parametrize(
    "line", ['q1\t"boa-fé" objetiva', '"q1"\t"""boa-fé"" objetiva"\t', 'q1\t"boa-fé"\xa0objetiva']
)
def test_query_texts_lose_only_a_spreadsheets_quotation_marks(write_file, line):
    benchmark = read_trec(write_file("qrels.txt", "q1 0 a 1"), write_file("queries.tsv", line))
    assert benchmark.questions["q1"].text == '"boa-fé" objetiva'


@pytest.mark.parametrize(
    ("line", "message"),
    [("q1;atraso", "Line 1"), ("q1\tatraso\tnota", "Line 1"), ("atraso\tq1", "none of the query ids")],
)
def test_queries_in_another_layout_are_rejected(write_file, line, message):
    with pytest.raises(Unreadable, match=message):
        read_trec(write_file("qrels.txt", "q1 0 a 1"), write_file("queries.tsv", line))


def test_report_escapes_html_and_loads_no_external_resource():
    benchmark = Benchmark("<i>set", {"q": QuerySpec(text="x")}, {"q": {"a": 1}}, {}, by_document=False)
    evaluation = summarize_runs(benchmark, {"new": {"q": ["b", "a"]}, "<b>old": {"q": ["a"]}})
    page = render_report(evaluation, {"q": "<script>alert(1)</script>"})
    assert [loss.query for loss in evaluation.worse] == ["q"]
    assert "&lt;script&gt;alert(1)" in page
    assert not any(markup in page for markup in ("<script", "<i>", "<b>old", "src=", "href="))


def test_a_case_that_starts_like_a_formula_stays_text_in_the_sheet():
    sheet = load_workbook(
        io.BytesIO(build_annotation_workbook([AnnotationRow("pair", "a", "=1+1", "b", "x")], "=Ana"))
    ).active
    assert [(cell.value, cell.data_type) for cell in (sheet["A3"], sheet["D3"])] == [
        ("=1+1", "s"),
        ("=Ana", "s"),
    ]


def test_silver_texts_lose_every_citation():
    masked_text = mask_citations(
        "Violou os arts. 3º e 24, II, da Lei nº 8.666/93 e o art. 477 da CLT, sem licitar."
    )
    assert masked_text.startswith("Violou") and masked_text.endswith("sem licitar.")
    assert not any(character.isdigit() for character in masked_text) and "CLT" not in masked_text


def test_silver_texts_lose_the_quoted_words_of_a_provision():
    text = "Infringiu o art. 10 da Lei 9.613/98, que diz:\n“Identificarão seus clientes.”\nAlegou “engano”."
    assert mask_citations(text) == "Infringiu o [norma]\nAlegou “engano”."
