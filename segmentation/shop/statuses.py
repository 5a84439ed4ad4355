"""What the words in a status or type column say about a sale. A status that none of them covers is asked about."""

import re

from segmentation.shop.vocabulary import squash

_SALE = """
paid complete completed completion success successful succeeded ok okay done finished closed open new active valid
captured settled approved accepted confirmed authorized authorised processed processing pending placed created
received booked posted cleared invoiced billed charged charge fulfilled unfulfilled fulfillment fulfilment
shipped unshipped shipping shipment dispatched despatched sent delivered delivery transit collected picked pickup up
packed ready progress process hold holded backorder backordered preorder scheduled resolved sold sale sales order
orders ordered purchase purchased invoice receipt payment subscription renewal recurring checkout express website
mobile general online web store pos retail regular standard normal partial partially partly awaiting
in on for to out of the and buyer customer
bezahlt abgeschlossen versendet versandt verschickt geliefert zugestellt offen neu bearbeitung erledigt erfolgreich
bestatigt gebucht verkauf rechnung bestellung zahlung teilweise komplett vollstandig wartestellung
paye payee termine terminee expedie expediee livre livree valide validee confirme confirmee en cours de preparation
traitement livraison accepte reussi reussie paiement vente facture commande regle reglee
pagado pagada completado completada completo enviado enviada entregado entregada procesando proceso aprobado aprobada
confirmado confirmada finalizado finalizada facturado venta factura pedido pago exitoso
paga concluido concluida entregue aprovado aprovada faturado processando venda fatura em andamento pagamento
pagato pagata completato completata spedito spedita consegnato consegnata evaso confermato lavorazione vendita fattura
betaald voltooid afgerond verzonden geleverd bezorgd afgeleverd behandeling verkoop factuur betaling
zrealizowane zrealizowano zakonczone opłacone zapłacone wysłane dostarczone sprzedaz faktura
betald betalt slutford skickad levererad leveret levert gennemført fullført maksettu toimitettu
zaplaceno dokonceno vyrizeno odeslano doruceno tamamlandı odendi teslim edildi selesai
оплачен оплачено выполнен доставлен завершен отправлен
交易成功 已完成 已付款 已支付 已发货 完了 発送済み 支払い済み 배송완료 결제완료
"""
_SALE_WORDS = frozenset(map(squash, _SALE.split()))
_PART_REFUND = r"partial(ly)? +refund(ed)?|teilweise erstattet|partiellement remboursée?|paypal canceled reversal"
_UNPAID = r".*\b(pending|awaiting|open)\b.*\bpayment|payment\b.*\b(pending|hold)"

_NO_SALE = (
    r"(?!.*(partial|parcial|partiel|parzial|teil|deels|request|reversal"
    r"|\b(not|nicht|non|no|não|niet)\b(?=.*(cancel|storn))))"
    r"(.*\W)?(cancell?ed|failed|voided|declined|rejected|storniert|fehlgeschlagen|annulée?|échouée?|refusée?|"
    r"cancelad[oa]|anulad[oa]|fallid[oa]|rechazad[oa]|recusad[oa]|annullat[oa]|fallit[oa]|geannuleerd|mislukt|"
    r"anulowan[eoay]|avbruten|makulerad|annulleret|kansellert|peruttu|peruutettu|zrušen[oaá]|stornován[oa]|iptal|dibatalkan|"
    r"отмен[её]н[оа]?|已取消|交易关闭|キャンセル(済み)?|"
    r"withdrawal|authorization|currency conversion|account hold|payment hold|payment release|"
    r"(bank|card) deposit|paypal reversed|memo(?<!credit memo))(\W.*)?"
)
_GIVEN_BACK = (
    r"retur|refund|revers|chargeback|credit (note|memo)|retour|rück|erstatt|gutschrift|rembours|avoir|devol|devuel|"
    r"reembols|estorn|\bres[oi]\b|rimbors|terug|zwrot|zwróc|korekt|iade|vrácen|vratk|dobropis|palautu|återbet|"
    r"повернен|возврат|επιστροφ|退|返品|返金|환불|반품"
)
_UNDONE = (
    r"(?!.*(partial|parcial|partiel|parzial|teil|deels))"
    rf".*({_GIVEN_BACK}|cancel|fail|void|lost|unpaid|not paid|unavailable|undeliver|damaged|fraud|"
    r"\btest|duplicate|rto\b|payout|transfer|\bfee|storn|unbezahlt|ausstehend|annul|impay|anul|отмен|取消|关闭|취소|"
    r"err(or|eur|o)\b|fehler|błąd|ошибк|abgelehnt|abgebrochen|rifiut|afgewezen|odrzuc|hylät|töröl|lemond|hủy|huỷ|ακυρ|"
    r"скасов|batal|gagal|ยกเลิก|refus|reject|abandon|expir|disput|отказ|失败|失敗|\b(not|never|nicht|non|não|niet|nie|ej|ikke|не)\b|\bnie(op|od|za))"
)
_DIRECTIONS = """
debit/credit dr/cr db/cr d/c in/out inbound/outbound inflow/outflow incoming/outgoing income/expense soll/haben s/h
eingang/ausgang einnahme/ausgabe débit/crédit débito/crédito debito/credito debe/haber cargo/abono ingreso/egreso
ingreso/gasto entrada/salida entrada/saída entrata/uscita dare/avere af/bij debet/credit debet/kredit wpływ/wydatek
приход/расход 收入/支出 入金/出金 입금/출금
"""


def is_sale(status: str) -> bool:
    """Whether every word of a status is one that sales have.

    >>> is_sale("shipped   delivered to buyer"), is_sale("shipped   returned to seller"), is_sale("awaiting payment")
    (True, False, False)
    """
    if re.fullmatch(_PART_REFUND, status):
        return True
    words = set(map(squash, re.split(r"[\s,;:/()]+", status))) - {""}
    return words <= _SALE_WORDS and not re.fullmatch(_UNPAID, status)


def are_directions(values: set[str]) -> bool:
    """Whether a column says which way money went. Ledgers and bank statements use the same words for opposite ways."""
    return any(values - {""} == set(pair.split("/")) for pair in _DIRECTIONS.split())


def is_no_sale(status: str) -> bool:
    return bool(re.fullmatch(_NO_SALE, status))


def sounds_given_back(status: str) -> bool:
    return bool(re.search(_GIVEN_BACK, status))


def sounds_undone(status: str) -> bool:
    """Enough to propose leaving a status out, and not to do it unasked."""
    return bool(re.match(_UNDONE, status) or re.fullmatch(_UNPAID, status))
