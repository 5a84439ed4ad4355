"""The words that exports put in their cells, in English, German, French, Spanish, Portuguese, Italian and Dutch."""

import unicodedata
from collections.abc import Set

_STROKED = str.maketrans("đłøı", "dloi")  # Unicode does not take these for a letter and an accent


def squash(text: str) -> str:
    """
    >>> squash(" Número_de Pedido "), squash("Mã đơn hàng")
    ('numerodepedido', 'madonhang')
    """
    plain = unicodedata.normalize("NFKD", text.replace("º", "o")).casefold().translate(_STROKED)
    return "".join(filter(str.isalnum, plain))


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split("|"))


CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BGN|ISK|TRY|RUB|UAH|BRL|MXN|ARS|CLP|COP|PEN|"
    "INR|PKR|BDT|CNY|RMB|HKD|TWD|KRW|SGD|MYR|THB|IDR|PHP|VND|AED|SAR|QAR|KWD|ILS|EGP|ZAR|NGN|KES|MAD|"
    "BHD|OMR|JOD|TND|DZD|GHS|TZS|UGX|XOF|XAF|LKR|NPR|KZT|RSD|HRK|UYU|PYG|CRC|GTQ|DOP|JMD"
)

# As ISO 4217 and the payment services have it. Unicode's locale data would also drop the cents of HUF, IDR and COP.
MINOR_UNITS = {
    1: _words("BIF|CLP|DJF|GNF|JPY|KMF|KRW|MGA|PYG|RWF|VND|VUV|XAF|XOF|XPF|¥|₩"),
    1000: _words("BHD|IQD|JOD|KWD|LYD|OMR|TND"),
}

# These are matched against whole cells in lower case, in SQL as well as in Python.
BLANKS = _words(
    "|na|n/a|#n/a|#nv|#ref!|#value!|#div/0!|null|nan|none|nat|<na>|\\n|0000-00-00 00:00:00|"
    "(blank)|(empty)|(leer)|(vide)|(en blanco)|(vazio)|(vuoto)|(leeg)"
)
GUESTS = _words(
    "guest|guest customer|guest checkout|gast|invité|invitado|convidado|ospite|anonymous|unknown|walk-in|walk in|"
    "walk-in customer|walk in customer|cash sale|laufkunde|consumidor final|-|--|,|?|-1"
)
NO_ADDRESS = _words("noemail|no-email|no_email|nomail|noreply|no-reply|none|unknown|guest|keine")
"""What staff type before the @ for a buyer who gave no address."""
_TOTAL = (
    "(grand |sub-? ?)?(totals?|sum|(gesamt|zwischen)?summe|gesamt(ergebnis|betrag)?|totale|(eind|sub)?totaal|"
    "totaux|sous-total|somme|suma|soma|average)"
)
TOTALS = (
    rf"(?i)({_TOTAL}( (general|général|geral|generale|complessivo|result|ergebnis))?|overall|mean|median|mittelwert)"
    r"[ :]*(\(.*\))?"
)
SUBTOTALS = rf"(?i)(.* )?{_TOTAL}([ :(].*)?"
"""Such as `Total for Acme` or `March total`. A customer may be called so too, but then the row has a date."""

NO_SALE = _words(
    "cancelled|canceled|cancel|failed|void|voided|declined|rejected|denied|expired|draft|checkout draft|auto draft|"
    "trash|deleted|abandoned|fraud|suspected fraud|blocked|incomplete|uncaptured|requires payment method|"
    "payment failed|unsuccessful|failure|storniert|storno|abgebrochen|fehlgeschlagen|abgelehnt|entwurf|"
    "annulé|annulée|annule|annulee|échoué|échouée|echoue|echouee|échec|refusé|refusée|rejeté|rejetée|brouillon|"
    "cancelado|cancelada|anulado|anulada|fallido|fallida|rechazado|rechazada|borrador|"
    "falhou|falhado|falhada|malsucedido|recusado|recusada|rejeitado|rascunho|"
    "annullato|annullata|cancellato|cancellata|fallito|fallita|rifiutato|rifiutata|stornato|bozza|"
    "geannuleerd|mislukt|geweigerd|afgewezen|payment error|requires action|requires confirmation|"
    "estimate|quote|quotation|quotation sent|angebot|devis|presupuesto|orçamento|preventivo|offerte|"
    "view|cart|add to cart|remove from cart"
)
PAID = _words("paid|partially paid|partially refunded|authorized")
DISPUTE_LOST = _words("lost|accepted|charge refunded")
REFUNDED = _words(
    "refunded|refund|fully refunded|order refunded|returned|erstattet|rückerstattet|remboursé|remboursée|"
    "reembolsado|reembolsada|rimborsato|rimborsata|terugbetaald"
)
REFUND_TYPES = _words(
    "refund|refund receipt|return|credit note|sales credit note|credit memo|gutschrift|erstattung|rückerstattung|"
    "retoure|avoir|remboursement|retour|reembolso|devolución|devolução|nota de crédito|rimborso|reso|"
    "nota di credito|creditnota|terugbetaling|sales credit|sales return|creditnote|rechnungskorrektur|"
    "nota de credito|creditfactuur|payment refund|rückzahlung|remboursement de paiement|reembolso de pago|"
    "rimborso di pagamento|payment reversal|chargeback|zwrot|retur|iade|возврат|退款|返品"
)
_INVOICES = _words("invoice|sales invoice|rechnung|facture|factura|fatura|fattura|factuur")
_PAYMENTS = _words("payment|customer payment|deposit|zahlung|paiement|règlement|pago|pagamento|betaling")
YES = _words(
    "yes|y|true|t|1|1.0|x|subscribed|opted in|opted_in|opt in|opt-in|granted|accepted|agreed|"
    "ja|j|wahr|oui|vrai|sí|si|sì|verdadero|sim|verdadeiro|vero|waar"
)
SUBSCRIPTIONS = _words("subscribed|unsubscribed|not subscribed|not_subscribed|never subscribed|never_subscribed")
NO = _words("no|n|false|f|0|0.0|nein|falsch|non|faux|falso|não|nao|nee|onwaar")


def payments_in_ledger(kinds: Set[str]) -> Set[str]:
    """Among a file's kinds of row, those that only settle an invoice which is there as well."""
    # Sage's sales receipt is a payment. QuickBooks' is a sale, but it calls its invoices just that.
    payments = {*_PAYMENTS, *(["sales receipt", "customer receipt"] if "sales invoice" in kinds else [])}
    return kinds & payments if kinds & set(_INVOICES) else set()
