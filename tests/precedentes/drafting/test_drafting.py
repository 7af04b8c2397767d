"""The precedent table and the draft check, on made-up rulings in a real index."""

import io
import json
import zipfile

import docx
import pytest
from typer.testing import CliRunner

from precedentes.cli import build_app
from precedentes.drafting.draft_check import CheckOptions, check_draft
from precedentes.drafting.table import TableOptions, build_precedent_table
from precedentes_core.domain.scope import Scope
from precedentes_core.errors import InvalidInput, NotFound, TooLarge
from search.collection_config import import_revoked_norms
from tests.support.documents import index_submissions, make_text_submission, search_hits
from tests.support.drafts import ACQUITTING, CONVICTING, DRAFT, REPORT, index_precedents, make_conviction
from tests.support.pdfs import build_paginated_pdf


@pytest.fixture
def precedents(inline_scope):
    index_precedents(inline_scope)
    return inline_scope


def build_table(scope, **options):
    return build_precedent_table(scope, REPORT.encode(), "relatorio.txt", TableOptions(**options))


def find_entry(entries, number):
    (entry,) = (entry for entry in entries if number in entry.ruling.reference)
    return entry


def test_each_charge_has_its_precedents_on_both_sides_and_its_fines(precedents):
    statements, trading = build_table(precedents).charges
    assert [row.party for entry in trading.supporting for row in entry.sanctions] == ["Berta Fictícia Lins"]
    assert (trading.contrary, trading.fines[0].maximum) == ([], 50_000)

    assert len(statements.supporting) == len(statements.contrary) == 2
    assert find_entry(statements.supporting, "RJ2036/3").quotation.text == CONVICTING
    assert find_entry(statements.contrary, "RJ2036/5").quotation.text == ACQUITTING
    # The overturned ruling argues for a conviction, so its appeal is quoted.
    assert "Diretor sem poderes" in find_entry(statements.contrary, "100777/2037").quotation.text
    (fines,) = statements.fines
    assert (fines.minimum, fines.maximum, fines.fine_count) == (10_000, 30_000, 2)

    report = REPORT.replace("art. 176 da Lei nº 6.404/76", "art. 9º da Lei nº 15.999/26").encode()
    recent, _ = build_precedent_table(precedents, report, "relatorio.txt", TableOptions()).charges
    assert (statements.is_by_provision, recent.is_by_provision) == (True, False)
    assert find_entry(recent.supporting, "RJ2036/3").quotation.text == CONVICTING


def test_chosen_cases_are_listed_and_excluded_or_own_matters_are_not(precedents):
    ids = {hit.document_id: hit.id for hit in search_hits(precedents, sort="date", top=50)}
    chosen = ids["restricted"]
    table = build_table(precedents, chosen=[chosen], excluded=[ids["acquitted"]], process_number="RJ2036/3")
    references = " ".join(entry.ruling.reference for entry in table.list_entries())
    assert [(e.id, e.is_restricted) for e in table.list_entries() if e.is_chosen] == [(chosen, True)]
    assert "RJ2036/5" not in references
    assert "RJ2036/3" not in references
    with pytest.raises(NotFound):
        build_table(Scope(precedents.collection), chosen=[chosen])


def test_a_draft_gets_each_kind_of_finding_with_its_location(precedents):
    import_revoked_norms(precedents.collection, b"norma;data\nICVM 358/2002;01/09/2021\n", "normas.csv")
    check = check_draft(precedents, build_paginated_pdf(DRAFT, lines_a_page=4), "minuta.pdf", CheckOptions())
    reduced, restricted, unknown = check.citations
    assert [finding.status for finding in check.citations] == ["changed", "found", "unknown"]
    assert reduced.rulings[0].changes == ["reduced"]
    assert "77/2033" in reduced.rulings[0].changed_in[0].reference
    (location,) = unknown.locations
    assert (check.text[location.start : location.end], location.paragraph) == ("RJ2020/999", 2)
    (norm,) = check.revoked_norms
    assert (norm.label, norm.locations[0].page, norm.locations[0].paragraph) == ("Instrução CVM 358", 2, 3)
    # Neither the cited matter nor the draft's own, RJ2036/3.
    assert len(check.omitted) == 2
    assert find_entry(check.omitted, "RJ2036/5").location.paragraph == 1
    assert find_entry(check.omitted, "100777/2037").sanctions[0].outcome == "overturned"

    public = check_draft(Scope(precedents.collection), DRAFT.encode(), "minuta.txt", CheckOptions())
    hidden, missing = (c.model_dump(exclude={"key", "label", "locations"}) for c in public.citations[1:])
    assert (public.citations[1].key, hidden) == (restricted.key, missing)


def test_a_short_number_resolves_in_the_closest_court_and_a_mark_gets_a_suggestion(precedents):
    index_submissions(precedents, make_text_submission("short", make_conviction("04/2004", "5.000,00")))
    draft = f"{CONVICTING} Cito o PAS nº 04/2004, o PAS RJ2031/178512 e o PAS RJ2036/4."
    short, marked, overturned = check_draft(
        precedents, draft.encode(), "minuta.txt", CheckOptions()
    ).citations
    assert (short.status, marked.status, marked.rulings) == ("found", "unknown", [])
    assert "RJ2031/1785" in marked.suggestions[0].reference
    assert overturned.rulings[0].changes == ["overturned"]


def test_the_commands_write_the_docx_and_print_the_findings(precedents, tmp_path):
    def run_command(name, text, *arguments):
        (path := tmp_path / "input.txt").write_text(text)
        arguments = [name, str(path), "-c", precedents.collection, *arguments]
        return CliRunner().invoke(build_app(), arguments, catch_exceptions=False).stdout

    output = tmp_path / "quadro.docx"
    assert (
        len(json.loads(run_command("precedent-table", REPORT, "-o", str(output), "--json"))["charges"]) == 2
    )
    lines = [paragraph.text.replace("\xa0", " ") for paragraph in docx.Document(str(output)).paragraphs]
    assert lines[:2] == ["Quadro de precedentes — Processo RJ2040/7", "Acusação 1: Lei 6.404/1976, art. 176"]
    assert f"“{CONVICTING}” (Voto, § 2)" in lines
    assert (
        "Resultado que prevalece: Abel Fictício Prado — Penalidade reduzida (Multa de R$ 30.000,00), "
        "antes do recurso: Multa de R$ 80.000,00"
    ) in lines
    assert "Contrary rulings" in run_command("precedent-table", REPORT)
    printed = run_command("check-draft", DRAFT)
    assert "Processo RJ2020/999 (§ 2)" in printed
    assert "no table of revoked norms" in printed
    with pytest.raises(InvalidInput, match=r"ends in \.docx"):
        run_command("precedent-table", REPORT, "-o", str(tmp_path / "quadro.pdf"))


def test_a_file_with_too_many_charges_is_refused():
    items = "\n".join(f"a) Ana, por violar o art. {article} da LSA;" for article in range(100, 131))
    with pytest.raises(TooLarge, match="this file has 31"):
        build_precedent_table(Scope("unused"), f"1. Acusou:\n{items}".encode(), "a.txt", TableOptions())


def test_a_file_of_several_documents_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("relatorio.txt", REPORT)
        archive.writestr("minuta.txt", DRAFT)
    with pytest.raises(InvalidInput, match="exactly one document"):
        check_draft(Scope("unused"), packed.getvalue(), "autos.zip", CheckOptions())
