"""Made-up rulings and settlements about one provision, for sentencing statistics and outcome estimates."""

from tests.support.documents import make_text_submission
from tests.support.rulings import APPEAL, FIRST_INSTANCE

PROVISION = "Lei 6.404/76, art. 176"
CONDUCT = "O diretor não fez elaborar as demonstrações financeiras, e os acionistas ficaram sem balanço."
CHARGE = f"{CONDUCT} Há infração ao art. 176 da Lei nº 6.404/76."
FACTOR_SENTENCE = "Na dosimetria da pena, considero como agravante a reincidência do acusado."


def make_ruling(number, amount):
    return f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2034/{number}

Acusados: Abel Fictício Prado
Gil Fictício Torres

Ementa: Falta de demonstrações financeiras. Multa e absolvição.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU:

1. APLICAR ao acusado Abel Fictício Prado a penalidade de multa pecuniária no valor de R$ {amount}.000,00, \
por não ter elaborado as demonstrações financeiras, em infração ao art. 176 da Lei nº 6.404/76.

2. ABSOLVER Gil Fictício Torres da acusação de infração ao art. 176 da Lei nº 6.404/76.

Rio de Janeiro, {number} de junho de 2035.

RELATÓRIO

{CONDUCT}

VOTO

{CONDUCT} {FACTOR_SENTENCE}

É como voto.
"""


def make_settlement(number, verb, amount):
    return f"""\
Ata da reunião do Colegiado de {number} de março de 2031

Trata-se de apreciação de proposta de Termo de Compromisso apresentada por Hugo Fictício Vaz, no âmbito do \
Processo Administrativo Sancionador RJ2030/{number}. {CHARGE}

O proponente apresentou proposta em que se compromete a pagar à CVM a quantia de R$ {amount}.000,00.

O Colegiado deliberou a {verb} da proposta de Termo de Compromisso apresentada por Hugo Fictício Vaz.
"""


def generate_submissions():
    """Yield a ruling of 2032 with its appeal of 2033, three rulings of 2035, and six settlements of 2031."""
    yield make_text_submission("first", FIRST_INSTANCE)
    yield make_text_submission("appeal", APPEAL)
    for number, amount in ((11, 100), (12, 200), (13, 400)):
        yield make_text_submission(f"ruling-{number}", make_ruling(number, amount))
    offers = [*(("aceitação", a) for a in (20, 60, 90)), *(("rejeição", a) for a in (10, 25, 35))]
    for number, (verb, amount) in enumerate(offers, 21):
        yield make_text_submission(f"settlement-{number}", make_settlement(number, verb, amount))
