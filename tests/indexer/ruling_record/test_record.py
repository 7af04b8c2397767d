"""Tests of the record of a ruling. All the rulings here are made up."""

import datetime

import pytest

from indexer.parser.documents import parse_text
from precedentes_core.domain.documents import Party
from precedentes_core.domain.metadata import Metadata
from tests.support.parsing import parse_single_document

FIRST_INSTANCE = """EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2031/0785
Acusados: Ilda Prates Noronha
Vento Sul Corretora de Câmbio, Títulos e Valores S.A.
Ementa: Suposto uso de informação privilegiada, em infração ao art. 155 da Lei nº 6.404/76. Multa.
Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, decidiu aplicar aos acusados a pena de multa de R$ 9.000,00.
Os acusados podem recorrer ao Conselho de Recursos do Sistema Financeiro Nacional.
Participaram do julgamento os diretores Nelo Bastos Viana, relator, e Odete Cruz Lemos.
Rio de Janeiro, 4 de maio de 2032.
NELO BASTOS VIANA
Diretor-Relator
PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2031/0785
Relatório
Trata-se de acusação que nasceu no âmbito do Processo CVM nº RJ2030/11.
Rio de Janeiro, 2 de março de 2032.
PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2031/0785
Voto
O caso repete o seguinte:
Processo Administrativo Sancionador CVM nº SP2029/12, Rel. Dir. Caio Pires, julgado em 03/03/2030.
Voto pela multa.
"""
APPEAL = """512ª Sessão
Recurso 19.001
Processo 10372.900100/2033-11
Processo na primeira instância CRSFN-CVM 04/31 (19957.900200/2031-22)
I - RECURSO VOLUNTÁRIO
RECORRENTES: ILDA PRATES NORONHA
Ilda Prates Noronha Filha
RECORRIDA: COMISSÃO DE VALORES MOBILIÁRIOS
II - RECURSO DE OFÍCIO
RECORRIDA: Ilda Prates Noronha
RELATORA: Conselheira Zuleica Amaral Pinho
EMENTA: RECURSO VOLUNTÁRIO – Mercado de valores mobiliários – FALTA DE ENVIO DE INFORMAÇÕES À CVM – Apelo \
improvido.
PENALIDADE: Multa.
ACÓRDÃO CRSFN 77/2033
Vistos, relatados e discutidos os autos, decidem os membros do Conselho de Recursos do Sistema Financeiro \
Nacional, por maioria, negar provimento aos recursos.
Sessão por videoconferência em 1º de junho de 2033.
"""
SETTLEMENT = """Decisão
Reg. nº 1234/31
Relator: SGE
Trata-se de proposta de Termo de Compromisso apresentada por Ilda Prates Noronha e Vento Sul Ltda. \
("Proponentes"), nos autos do Processo Administrativo Sancionador 04/2031.
Os Proponentes foram acusados de não divulgar fato relevante.
O Colegiado deliberou a aceitação da proposta, acompanhando o parecer do Comitê.
PARECER DO COMITÊ DE TERMO DE COMPROMISSO
PROCESSO ADMINISTRATIVO SANCIONADOR CVM Nº 04/2031
PROCESSO DE TERMO DE COMPROMISSO CVM Nº RJ2032/55
O Comitê propõe a aceitação.
Rio de Janeiro, 3 de fevereiro de 2032.
TERMO DE COMPROMISSO
As partes, tendo em vista a proposta aprovada pelo Colegiado da CVM em reunião de 09.03.2032, \
resolvem celebrá-lo.
Rio de Janeiro, 20 de abril de 2032.
"""
DECISION = "ACORDAM os {author}, por unanimidade, em negar provimento ao recurso."


@pytest.fixture(params=["file", "record"])
def parse(request):
    if request.param == "file":
        return parse_single_document
    return lambda text, **metadata: parse_text(text, Metadata(**metadata))


def test_first_instance_record(parse):
    ruling = parse(FIRST_INSTANCE)
    assert ruling.title == "PAS CVM RJ2031/0785: uso de informação privilegiada"
    assert (ruling.court, ruling.type, ruling.number) == ("CVM", "Decisão", None)
    assert (ruling.process_number, ruling.related_process_numbers) == ("RJ2031/0785", ())
    assert (ruling.date, ruling.unanimous) == (datetime.date(2032, 5, 4), True)
    assert ruling.rapporteur == "Nelo Bastos Viana"
    assert ruling.headnote.startswith("Suposto uso") and ruling.headnote.endswith("Multa.")
    assert ruling.party_roles == (
        Party("Ilda Prates Noronha", "accused"),
        Party("Vento Sul Corretora de Câmbio, Títulos e Valores S.A.", "accused"),
    )


def test_appeal_record(parse):
    ruling = parse(APPEAL)
    assert ruling.title == "Acórdão CRSFN 77/2033: falta de envio de informações à CVM"
    assert (ruling.court, ruling.origin_court, ruling.type) == ("CRSFN", "CVM", "Acórdão")
    assert ruling.process_number == "10372.900100/2033-11"
    assert ruling.related_process_numbers == ("04/2031", "19957.900200/2031-22")
    assert (ruling.date, ruling.unanimous) == (datetime.date(2033, 6, 1), False)
    assert ruling.rapporteur == "Zuleica Amaral Pinho"
    assert ruling.headnote.endswith("Apelo improvido.")
    assert ruling.parties == ("ILDA PRATES NORONHA", "Ilda Prates Noronha Filha")
    assert [party.role for party in ruling.party_roles] == ["appellant", "appellant", "appellee"]


def test_another_bodys_number_is_not_an_appeals_own():
    text = APPEAL.replace("Processo 10372.900100/2033-11\n", "").replace(
        "na primeira instância CRSFN-CVM 04/31 (19957.900200/2031-22)", "CVM 2031/785"
    )
    ruling = parse_single_document(text + "Relatório\nA CVM julgou o PAS RJ2031/0785 e o PAS SP2030/785.")
    assert (ruling.process_number, ruling.related_process_numbers) == ("Recurso 19001", ("RJ2031/0785",))


def test_later_captions_correct_a_typo_in_the_heading():
    ruling = parse_single_document(FIRST_INSTANCE.replace("RJ2031/0785", "RJ2031/0758", 1))
    assert (ruling.process_number, ruling.related_process_numbers) == ("RJ2031/0785", ())


@pytest.mark.parametrize(
    ("note", "related"),
    [
        ("(19957.900200/2031-22)", ("19957.900200/2031-22",)),
        ("(ao qual a área técnica apensou os processos SP2030/1 e SP2030/2)", ("SP2030/1", "SP2030/2")),
        ("(julgado na mesma data, com a mesma composição, que o SP2030/1)", ()),
    ],
)
def test_only_numbers_of_the_same_matter_are_related(note, related):
    ruling = parse_single_document(FIRST_INSTANCE.replace("RJ2031/0785", f"RJ2031/0785 {note}", 1))
    assert (ruling.process_number, ruling.related_process_numbers) == ("RJ2031/0785", related)


def test_a_later_caption_adds_only_the_number_of_another_format():
    caption = "PAS CVM nº RJ2031/0785 (19957.900200/2031-22)\nPAS CVM nº RJ2030/11\n"
    footnotes = "1 Proc. GAM 24/2030 (Fls. 3/23, PAS CVM RJ2031/0785).\n2 Proc. GAM 19/2030.\n"
    text = FIRST_INSTANCE.replace("Voto\n", "O acusado defendeu-se. " * 50 + f"\n{caption}Voto\n") + footnotes
    assert parse_single_document(text).related_process_numbers == ("19957.900200/2031-22",)


def test_a_misread_signature_is_outvoted():
    text = FIRST_INSTANCE.replace("NELO BASTOS VIANA", "HELO BAS VIANA")
    text = text.replace("Relatório\n", "Relatório\nRelator: Diretor Nelo Viana\n")
    assert parse_single_document(text).rapporteur == "Nelo Viana"


@pytest.mark.parametrize(
    "closing",
    [
        "Sessão virtual iniciada em 20 de maio de 2033 e encerrada em 1º de junho de 2033.",
        "Sessão por videoconferência em 31 de maio e 1º de junho de 2033.",
        "Atuou o Procurador Caio Pires. Brasília, 1º de junho de 2033. Ata publicada em 09.07.2033.",
    ],
)
def test_the_date_is_the_last_day_of_the_session(closing):
    text = APPEAL.replace("Sessão por videoconferência em 1º de junho de 2033.", closing)
    assert parse_single_document(text).date == datetime.date(2033, 6, 1)


def test_without_a_date_under_the_decision_the_latest_vote_gives_it():
    text = FIRST_INSTANCE.replace("Rio de Janeiro, 4 de maio de 2032.\n", "")
    votes = "Rio de Janeiro, 6 de abril de 2032.\nVoto\nAcompanho.\nRio de Janeiro, 9 de março de 2032."
    assert parse_single_document(text + votes).date == datetime.date(2032, 4, 6)


def test_a_national_number_stays_the_appeals_own():
    text = "Processo SUSEP nº 99999.600321/2031-40\nACÓRDÃO CRSNSP 1/2033\n" + DECISION.format(
        author="membros"
    )
    ruling = parse_single_document(text)
    assert (ruling.court, ruling.process_number) == ("CRSNSP", "99999.600321/2031-40")


def test_labels_that_precede_their_values_do_not_put_names_in_the_headnote():
    text = FIRST_INSTANCE.replace("Ementa: ", "").replace("Decisão: ", "")
    ruling = parse_single_document(text.replace("Acusados: ", "Acusados: Ementa: Decisão: "))
    expected = parse_single_document(FIRST_INSTANCE)
    assert (ruling.title, ruling.headnote, ruling.parties) == (
        expected.title,
        expected.headnote,
        expected.parties,
    )


def test_a_judgment_that_mentions_a_settlement_keeps_its_date():
    ruling = parse_single_document(
        "SENTENÇA\nTrata-se de ação contra a celebração de termo de compromisso de estágio.\n"
        "Ante o exposto, julgo improcedente o pedido.\nVale Claro, 8 de outubro de 2031."
    )
    assert ruling.date == datetime.date(2031, 10, 8)


def test_a_clarification_is_marked_in_its_type_and_title():
    ruling = parse_single_document(APPEAL.replace("I - RECURSO VOLUNTÁRIO", "EMBARGOS DE DECLARAÇÃO"))
    assert ruling.type == "Acórdão em Embargos de Declaração"
    assert ruling.title.startswith("Acórdão CRSFN 77/2033 (embargos de declaração): falta")


def test_settlement_record(parse):
    ruling = parse(SETTLEMENT)
    assert ruling.title == "Decisão CVM 04/2031: termo de compromisso; não divulgar fato relevante"
    assert (ruling.date, ruling.rapporteur) == (datetime.date(2032, 3, 9), None)
    assert ruling.related_process_numbers == ("RJ2032/55",)
    assert ruling.party_roles == (
        Party("Ilda Prates Noronha", "proponent"),
        Party("Vento Sul Ltda.", "proponent"),
    )


def test_a_settlement_does_not_take_the_date_of_its_opinion_or_contract():
    assert parse_single_document(SETTLEMENT.replace(" em reunião de 09.03.2032", "")).date is None


def test_submitted_values_take_precedence(parse):
    submitted = {"court": "XYZ", "number": "5/33", "process_number": "04/2031", "type": "Decisão"}
    ruling = parse(APPEAL, parties=("Ilda Prates Noronha",), date=datetime.date(2001, 2, 3), **submitted)
    assert {name: getattr(ruling, name) for name in submitted} == submitted
    assert ruling.title.startswith("Decisão XYZ 5/33: ")
    assert (ruling.date.year, ruling.party_roles) == (2001, (Party("Ilda Prates Noronha", "appellant"),))
    assert ruling.related_process_numbers == ("19957.900200/2031-22",)


@pytest.mark.parametrize(
    ("author", "court", "chamber"),
    [
        (
            "Ministros do Tribunal de Contas da União, reunidos em sessão da Primeira Câmara",
            "TCU",
            "1ª Câmara",
        ),
        ("Conselheiros do Tribunal de Contas do Estado de Mato Grosso do Sul", "TCE-MS", None),
        ("integrantes da 11ª Turma do Tribunal Regional do Trabalho da 4ª Região", "TRT4", "11ª Turma"),
        ("Desembargadores da 2ª CÂMARA CÍVEL do Tribunal de Justiça do Acre", "TJAC", "2ª Câmara Cível"),
        (
            "membros da JUNTA DE RECURSOS FISCAIS DE VALE CLARO",
            "Junta de Recursos Fiscais de Vale Claro",
            None,
        ),
        ("membros do colegiado", None, None),
        ("membros da Comissão de Valores", "CVM", None),
        ("membros da Comissão Valores Mobiliário", "CVM", None),
        ("membros do Conselho de Recursos do Sistema Financeiro", "CRSFN", None),
        ("membros do Conselho de Recursos", None, None),
        ("membros do Conselho Federal", None, None),
    ],
)
def test_court_and_chamber_come_from_the_subject_of_the_decision(author, court, chamber):
    ruling = parse_single_document("ACÓRDÃO\n" + DECISION.format(author=author))
    assert (ruling.court, ruling.chamber) == (court, chamber)


@pytest.mark.parametrize(
    "order",
    [
        "aplicar aos membros do Conselho de Administração Ilda Prates a pena de multa de R$ 9.000,00",
        "aplicar a Ilda Prates, uma dos membros do Conselho Fiscal, a pena de multa de R$ 9.000,00",
        "aplicar aos demais membros da Junta Governativa a pena de advertência",
        "absolver os membros do Conselho Federal de Contabilidade",
    ],
)
def test_the_body_of_the_accused_is_not_the_court(order):
    ruling = parse_single_document(
        "PROCESSO ADMINISTRATIVO SANCIONADOR nº RJ2031/0785\n"
        f"Decisão: Vistos, relatados e discutidos os autos, o Colegiado, por unanimidade, decidiu {order}."
    )
    assert "operative" in {section.role for section in ruling.sections}
    assert ruling.court == "CVM"


@pytest.mark.parametrize(
    ("number", "author", "court"),
    [
        ("0000777-12.2023.5.18.0099", "Desembargadores", "TRT18"),
        ("0000777-12.2023.8.26.0099", "Desembargadores", "TJSP"),
        ("0000777-12.2023.5.18.0099", "Ministros", None),
    ],
)
def test_a_judicial_number_gives_the_court_unless_a_higher_one_decides(number, author, court):
    ruling = parse_single_document(f"ROT {number}\n" + DECISION.format(author=author))
    assert (ruling.process_number, ruling.court) == (number, court)


@pytest.mark.parametrize(
    ("heading", "number"),
    [
        ("A C Ó R D Ã O Nº 1.204/2031", "1.204/2031"),
        ("A C Ó R D Ã O N° 12/31", "12/31"),
        ("ACÓRDÃO Nº 9004/2031 – TCU – Plenário", "9004/2031"),
        ("A C Ó R D Ã O\n2ª Turma", None),
    ],
)
def test_own_number(heading, number):
    ruling = parse_single_document(f"{heading}\n" + DECISION.format(author="Conselheiros"))
    assert (ruling.type, ruling.number) == ("Acórdão", number)


def test_a_petition_that_quotes_a_ruling_has_no_record():
    petition = parse_single_document("DEFESA\nO precedente é este:\n" + APPEAL)
    assert (petition.type, petition.court, petition.rapporteur) == ("Defesa", None, None)
