"""The charges that made-up and real reports state."""

import gzip
import json
from itertools import islice

import pytest

from indexer.charges.accusations import find_accusations
from indexer.parser.documents import parse_text
from indexer.parser_config import load_parser_config
from precedentes_core.domain.metadata import Metadata
from precedentes_core.legal.norms import format_norm_label
from tests.support.drafts import REPORT
from tests.support.shared_files import require_shared_path

FACTS = "1. Os fatos são narrados adiante, com todos os pormenores.\n" * 60


def list_labels(text):
    return [list(map(format_norm_label, accusation.norm_ids)) for accusation in find_accusations(text)]


def test_each_item_of_the_accusation_is_a_charge_with_its_own_clause():
    first, second = find_accusations(REPORT)
    assert REPORT[slice(*first.spans[0])].startswith("(i) Hugo Fictício Sena, diretor, por não ter elaborado")
    assert "período vedado" in REPORT[slice(*second.spans[0])]
    assert list_labels(REPORT) == [["Lei 6.404/1976, art. 176"], ["Instrução CVM 358/2002, art. 13"]]


@pytest.mark.parametrize(
    ("statement", "expected_counts"),
    [
        ("Foi acusado de omissão, em infração ao art. 157 da LSA c/c o art. 3º da ICVM 358/02.", [2]),
        (
            "Foi acusado pela omissão, em infração ao art. 153 da LSA, bem como pela demora, em infração ao "
            "art. 157 da LSA.",
            [1, 1],
        ),
        ("Foi acusado de violar o art. 153 da LSA, falta grave pelo art. 11 da Lei 6.385/76.", [1]),
        ("Acusou:\na) Ana, por violar o art. 153 da LSA;\nb) Rui, por violar o art. 153 da LSA.", [1]),
        ("Acusou:\n7 A infração ao art. 9º da LSA é outra.\na) Ana, por violar o art. 153 da LSA.", [1]),
        ("A companhia foi constituída nos termos do art. 80 da LSA.", []),
        ("IV. DEFESA PRÉVIA\nV. ACUSAÇÃO\n9. A área técnica o acusou de violar o art. 153 da LSA.", [1]),
        ("IV. DEFESA\n9. Acusou a área técnica de violar o art. 5º da Constituição Federal.", []),
    ],
)
def test_only_the_provisions_of_one_conduct_form_one_charge(statement, expected_counts):
    numbered = statement if statement.startswith("IV") else f"8. {statement}"
    assert list(map(len, list_labels(FACTS + numbered))) == expected_counts


def test_most_real_reports_state_a_charge():
    with gzip.open(require_shared_path("data/cvm-precedents/queries.jsonl.gz")) as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, 20)]
    counts = [len(find_accusations(parse_text(t, Metadata(), load_parser_config()).text)) for t in texts]
    assert sum(count > 0 for count in counts) >= 17
    assert sum(count > 1 for count in counts) >= 5
