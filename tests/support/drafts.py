"""A made-up report and draft vote, and the made-up rulings that are their precedents."""

from tests.support.documents import index_submissions, make_text_submission
from tests.support.rulings import APPEAL, CITING_RULING, FIRST_INSTANCE

STATEMENTS_CHARGE = (
    "por não ter elaborado as demonstrações financeiras, em infração ao art. 176 da Lei nº 6.404/76"
)
DEFENCE = (
    "A defesa alega que a falta de caixa impediu a companhia de elaborar as demonstrações financeiras do "
    "exercício. Não há dúvidas, portanto, de que o diretor nada podia fazer quanto ao balanço da companhia."
)
CONVICTING = (
    "Entendo que a falta de caixa não dispensa o diretor de elaborar as demonstrações financeiras da "
    "companhia. Restou comprovado que o balanço do exercício nunca foi levantado, nem mesmo com atraso."
)
ACQUITTING = (
    "Entendo que o diretor renunciou antes do fim do exercício, quando as demonstrações financeiras ainda "
    "não eram exigíveis. Não restou comprovada, assim, a omissão que lhe foi imputada pela área técnica."
)

REPORT = f"""\
PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2040/7

I. OBJETO

1. A Olaria Imaginária S.A. ficou sem caixa, e encerrou o exercício sem balanço. Uma conselheira vendeu \
ações na véspera do anúncio de um prejuízo.

II. ACUSAÇÃO

2. Diante do exposto, a área técnica propôs a responsabilização de:

(i) Hugo Fictício Sena, diretor, {STATEMENTS_CHARGE}; e

(ii) Iara Fictícia Teles, por ter negociado ações em período vedado, em infração ao art. 13 da ICVM nº 358/02.
"""

DRAFT = """\
PROCESSO ADMINISTRATIVO SANCIONADOR nº RJ2036/3

1. O diretor não elaborou as demonstrações financeiras da companhia, e a falta de caixa não o dispensa de \
levantar o balanço do exercício, nos termos do art. 176 da Lei nº 6.404/76.

2. Assim se decidiu no PAS nº RJ2031/1785, no PAS nº RJ2034/20 e no PAS nº RJ2020/999.

3. A negociação em período vedado infringe o art. 13 da Instrução CVM nº 358/02.
"""


def make_ruling(number, decision, *vote_paragraphs):
    """Return the ruling in the process `number` that takes `decision` on the financial statements."""
    vote = "\n\n".join(f"{index}. {text}" for index, text in enumerate(vote_paragraphs, 1))
    return f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº {number}

Acusado: Gil Fictício Dias

Ementa: Não elaboração das demonstrações financeiras da companhia.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU {decision}.

Rio de Janeiro, {number[-1]} de abril de 2036.

VOTO

{vote}

É como voto.
"""


def make_conviction(number, amount):
    penalty = f"a penalidade de multa pecuniária no valor de R$ {amount}"
    return make_ruling(
        number, f"aplicar ao acusado Gil Fictício Dias {penalty}, {STATEMENTS_CHARGE}", DEFENCE, CONVICTING
    )


def make_reversal(number):
    """Return the appeal that overturns `make_conviction(number, "80.000,00")`."""
    text = APPEAL.replace("RJ2031/1785", number).replace("100999/2032", "100777/2037").replace("2033", "2038")
    return (
        text.replace("Abel Fictício Prado", "Gil Fictício Dias")
        .replace("Primariedade. Recurso parcialmente provido", "Diretor sem poderes. Recurso provido")
        .replace("parcial provimento, reduzindo", "provimento, afastando")
        .replace(" para R$ 30.000,00", "")
    )


def index_precedents(scope):
    """Index a fine that was reduced, one that stands, one that was overturned, and an acquittal."""
    acquittal = "absolver Gil Fictício Dias da acusação de infração ao art. 176 da Lei nº 6.404/76"
    texts = {
        "reduced": FIRST_INSTANCE,
        "reducing": APPEAL,
        "standing": make_conviction("RJ2036/3", "10.000,00"),
        "overturned": make_conviction("RJ2036/4", "80.000,00"),
        "overturning": make_reversal("RJ2036/4"),
        "acquitted": make_ruling("RJ2036/5", acquittal, DEFENCE, ACQUITTING),
    }
    index_submissions(
        scope,
        *(make_text_submission(key, text) for key, text in texts.items()),
        make_text_submission("restricted", CITING_RULING, access="restrito", units=["COFIS"]),
    )
