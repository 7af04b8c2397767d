"""Made-up rulings: a first instance, its appeal, and a later ruling that cites the first."""

import random

PROCESS_NUMBER = "RJ2031/1785"

FIRST_INSTANCE = f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº {PROCESS_NUMBER}

Acusados: Abel Fictício Prado
Berta Fictícia Lins

Ementa: Atraso na entrega das demonstrações financeiras. Negociação de ações em período vedado. Multas.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU:

1. APLICAR ao acusado Abel Fictício Prado a penalidade de multa pecuniária no valor de R$ 80.000,00, por \
não ter elaborado as demonstrações financeiras, em infração ao art. 176 da Lei nº 6.404/76.

2. APLICAR à acusada Berta Fictícia Lins a penalidade de multa pecuniária no valor de R$ 50.000,00, por \
ter negociado ações em período vedado, em infração ao art. 13 da Instrução CVM nº 358/02.

Rio de Janeiro, 10 de março de 2032.

RELATÓRIO

Relatora: Clara Fictícia Rocha

1. A Tecelagem Imaginária S.A. encerrou o exercício sem que o diretor Abel Fictício Prado fizesse elaborar \
as demonstrações financeiras, exigidas pelo art. 176 da Lei nº 6.404/76, e os acionistas ficaram sem \
balanço.

2. A conselheira Berta Fictícia Lins vendeu ações da companhia na véspera do anúncio de um prejuízo, \
dentro do período vedado pelo art. 13 da Instrução CVM nº 358/02.

É o relatório.

VOTO

1. A falta de caixa para pagar o contador não dispensa o diretor de elaborar as demonstrações financeiras, \
nos termos do art. 176 da Lei nº 6.404/76.

2. Quem negocia ações em período vedado infringe o art. 13 da Instrução CVM nº 358/02, ainda que não \
obtenha lucro com a venda.

É como voto.
"""

APPEAL = f"""\
CONSELHO DE RECURSOS DO SISTEMA FINANCEIRO NACIONAL

Processo 10372.100999/2032-11

Processo na primeira instância CVM {PROCESS_NUMBER}

RECORRENTE: Abel Fictício Prado

RELATOR: Davi Fictício Nunes

EMENTA: Recurso voluntário. Atraso nas demonstrações financeiras. Primariedade. Recurso parcialmente provido.

ACÓRDÃO CRSFN 77/2033

Vistos, relatados e discutidos os presentes autos, os membros do Conselho decidem, por unanimidade, \
conhecer do recurso de Abel Fictício Prado e, pelo cometimento da infração de não elaborar as \
demonstrações financeiras, dar-lhe parcial provimento, reduzindo a penalidade de multa de R$ 80.000,00 \
para R$ 30.000,00.

Brasília, 5 de maio de 2033.
"""

CITING_RULING = f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ2034/20

Acusada: Elisa Fictícia Moura

Ementa: Omissão de fato relevante. Advertência.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU aplicar à acusada Elisa Fictícia Moura a penalidade de advertência.

Rio de Janeiro, 2 de junho de 2035.

VOTO

1. O dever de informar não cede à falta de recursos, como se decidiu no PAS CVM nº {PROCESS_NUMBER} e no \
PAS CVM nº RJ2020/999.

É como voto.
"""


_FILLER_WORDS = [
    "companhia",
    "assembleia",
    "estatuto",
    "diretoria",
    "conselho",
    "auditoria",
    "balanço",
    "contrato",
    "parecer",
    "reunião",
    "prazo",
    "ofício",
    "resposta",
    "documento",
    "registro",
    "mercado",
    "operação",
    "investidor",
    "fundo",
    "carteira",
    "norma",
    "exame",
    "período",
    "valor",
]


def make_filler_text(seed, paragraph_count):
    """Return paragraphs of about 500 characters, of random words that say nothing."""
    rng = random.Random(seed)
    sentences = (" ".join(rng.choices(_FILLER_WORDS, k=55)).capitalize() for _ in range(paragraph_count))
    return "\n\n".join(f"{sentence}." for sentence in sentences)


def make_long_ruling(number, year, report="", vote="", paragraph_count=20):
    """Return a ruling in process RJ`year`/`number`, with `report` and `vote` deep inside those sections."""
    filler = [make_filler_text(f"{number}-{part}", paragraph_count // 2) for part in range(4)]
    return f"""\
EXTRATO DA SESSÃO DE JULGAMENTO DO PROCESSO ADMINISTRATIVO SANCIONADOR CVM nº RJ{year}/{number}

Acusada: Elisa Fictícia Moura

Ementa: Descumprimento de deveres. Advertência.

Decisão: Vistos, relatados e discutidos os autos, o Colegiado da Comissão de Valores Mobiliários, por \
unanimidade de votos, DECIDIU aplicar à acusada Elisa Fictícia Moura a penalidade de advertência.

Rio de Janeiro, 2 de junho de {year}.

RELATÓRIO

{filler[0]}

{report}

{filler[1]}

É o relatório.

VOTO

{filler[2]}

{vote}

{filler[3]}

É como voto.
"""
