"""What exports call their columns, in English, German, French, Spanish, Portuguese, Italian and Dutch."""

import re
from functools import lru_cache

from segmentation.shop.vocabulary import CURRENCY_CODES, squash

_OF = "(of|de|du|da|do|di|d|del|dell|della|dela|van|der|des)?"


def _pair(head: str, thing: str) -> str:
    """`order date` and `date de commande` alike, but not `number of orders`."""
    return f"({thing})s?({head})|({head}){_OF}({thing})"


_ID = "id|no|nr|nbr|nro|n|num|number|numero|nummer|code|codigo|codice|cod|key|ref|reference|uid|uuid|identifiant"
_CUSTOMER = "customer|cust|client|buyer|shopper|purchaser|kunden?|kd|cliente|klant|acheteur|comprador|koper"
_PERSON = (
    "user|member(ship)?|consumer|donor|subscriber|household|loyalty(card)?|debitor(en)?|debiteur(en)?|debtor|guest|"
    "patient|player|person|payer|usuario|utente|utilisateur|benutzer|gebruiker|mitglied|socio"
)
_ORDER = (
    "(sales)?order|bestell(ung|ing)?|bestel|auftrag|commande|cde|pedido|orden|encomenda|ordine|purchase|compra|"
    "achat|kauf"
)
_INVOICE = (
    "invoice|inv|transaction|trans|txn|tx|receipt|sale|bill|booking|charge|basket|doc(umento?)?|rechnung|beleg|"
    "transaktion|verkauf|facture|vente|factura|venta|transaccion|fatura|venda|transacao|notafiscal|nfe?|fattura|"
    "acquisto|vendita|transazione|factuur|aankoop|transactie|verkoop|ticket"
)
_DAY = "date|datetime|dateandtime|dt|day|timestamp|ts|time|datum|fecha|data"
_ORDER_DAY = f"{_DAY}|" + _pair(_DAY, f"{_ORDER}|{_INVOICE}")
_AMOUNT = (
    "amount|amt|total|value|sales|revenue|spend|spent|turnover|betrag|umsatz|summe|wert|gesamt|montant|"
    "importe|monto|valor|valeur|ventas|vendas|ingresos|receita|montante|faturamento|importo|totale|valore|"
    "fatturato|bedrag|totaal|omzet|waarde|chiffredaffaires|ventes|vendite"
)
_TURNOVER = "ca(total|ht|ttc|net)"
_PRICE = "price|preis|prix|precio|preco|prezzo|prijs"
_NET = "net|netto|neto|liquido|ht"
_EMAIL = "e?mail(add?ress?e?)?|adressee?mail|courriel|correo(electronico)?|indirizzoe?mail"
_OWN = f"({_CUSTOMER}|billing|billto|user|contact|default(address)?)?"
_ANYWHERE = "(shipping|shipto|ship|delivery|card(address|issue)?)"
_COUNTRY = "country(code|name|region)?|land|pays|pais|paese|nazione"
_ZIP = "zip(code)?|post(al)?code|plz|postleitzahl|codepostal|codigopostal|cep|cap"
_CITY = "city|town|stadt|ort|ville|ciudad|cidade|citta|stad|(woon)?plaats"
_PHONE = "(phone|mobile(phone)?|telephone|tel|telefon[oe]?|telefoon|handy|celular|cellulare)(number|nummer|no)?"
_LAST = "last|latest|mostrecent|letzte[rmn]?|dernier|derniere|ultim[oa]|laatste"
_DAYS = "days?|tagen?|tage|jours|dias|giorni|dagen"
_LAST_ORDER = f"({_LAST})({_ORDER}|{_INVOICE}|payment|purchased|ordered)s?"
_STAFF = "rep|staff|seller|agent|owner|employee|cashier|vendor|merchant|manager|salesperson|createdby|store"
_DECLINES = "(no|not|kein|keine|sans|sin|sem|geen|non)(news|market|e?mail|consent|werbung|opt)"
NOT_CONSENT = f"({_DECLINES}|.*(sms|whatsapp|date|time|source|level|cookie|opt(ed)?out|unsub|abgemeldet|donot)).*"
_QUANTITY = "quantity|qty|units|menge|quantite|cantidad|unidades|quantidade|quantita|aantal"
_IN_CENTS = "(in)?(cents|pence)"
# How a pivot table heads its columns.
_SUM_OF = "(sum|summe|somme|suma|soma|somma|som)(of|von|de|di|van)"
_COUNT_OF = "((distinct)?count|counta|countunique|anzahl|nombre|cuenta|contagem|conteggio|aantal)(of|von|de|di|van)?"
_MAX_OF = "max(of|von|de|di|van)?"
ROW_LABELS = (
    "rowlabels|zeilenbeschriftungen|etiquettesdelignes|etiquetasdefila|rotulosdelinha|etichettediriga|rijlabels"
)

# Each role's header patterns, best first. A header is squashed, and must match a whole pattern.
HEADERS = {
    "customer": [
        f"({_CUSTOMER})uniqueid",
        _pair(_ID, _CUSTOMER),
        f"(?!accountcode)({_pair(_ID, f'{_PERSON}|account')})|contactid|cid|"
        f"(?!.*(type|group)).*({_CUSTOMER})(id|key|hash|account|no|number)",
        _CUSTOMER,
        f"{_PERSON}|username",
        "account(name|code)?|contact|company(name)?|billto|soldto|firma|societe|empresa|azienda|bedrijf",
    ],
    "order": [
        _pair(_ID, _ORDER),
        _pair(_ID, _INVOICE),
        f"{_ORDER}|{_INVOICE}|ordername|incrementid|billingdoc(ument)?",
    ],
    "date": [
        _pair(_DAY, _ORDER) + "|order(ed|created|placed|date)(at|on|date|time)?|orderpurchasetimestamp|"
        "bestelltam|dateordered",
        _pair(_DAY, _INVOICE) + "|purchased(at|on)|sold(at|on)|datesold",
        _DAY,
        "created(at|on|date)?|datecreated|creationdate|(date)?placed(at|on)?|erstelltam|postdate|"
        f"({_DAY}){_OF}(creation|creacion|criacao|creazione)|aangemaaktop",
        "(paid|processed)(at|on|date)|paymentdate|datepaid|postingdate|buchungsdatum",
    ],
    "amount": [
        "netsales|grandtotalbase|basegrandtotal",
        "grandtotal|" + _pair(_NET, f"({_ORDER}|{_INVOICE})?({_AMOUNT})"),
        f"({_AMOUNT}){{1,2}}|(total|gesamt|totaal|extended|ext)({_PRICE})|({_PRICE})totale?|"
        + _pair(f"({_AMOUNT}){{1,2}}", f"{_ORDER}|{_INVOICE}"),
        _pair(f"({_AMOUNT}){{1,2}}", "line|lineitem|item|row|ligne|linea|linha|position|regel|riga")
        + f"|line(net|subtotal)|(final|discounted|invoiced|billed)({_AMOUNT})|({_AMOUNT})afterdiscounts?"
        + f"|({_AMOUNT}){{1,2}}{_IN_CENTS}",
        f"(total|net)({_ORDER}|{_INVOICE})s?({_AMOUNT})|{_TURNOVER}",
        "(total|amount)(paid|collected)|(paid|payment)(amount|value)",
    ],
    "quantity": [
        "(line|lineitem|item|order|product|sales|purchase)?(quantity|qty|units)(ordered|sold|purchased|invoiced)?|"
        "(bestell)?menge|anzahl|stuck(zahl)?|stk|quantite|qte|cantidad|cant|unidades|quantidade|qtde?|quantita|qta|"
        "aantal|hoeveelheid",
        f"(?!.*(total|stock|hand|return|refund|cancel|back|open|free|per|{_PRICE}|cost))"
        f"(({_QUANTITY}).*|.*({_QUANTITY}))",
    ],
    "price": [
        f"(unit|item|lineitem|product|selling|sales?|avg|einzel|stuck|verkaufs|stuks?|eenheids)?({_PRICE})"
        f"(each|perunit|peritem|unit|unitaire|unitario|porunidad|perstuk)?(ht|{_IN_CENTS})?|unit(amount|value)|"
        "(valor|importe|importo)unitario"
    ],
    "refund": [
        f"(order|total|is)?(amount)?refund(s|ed)?(amount|amt|total|value)?({_IN_CENTS})?|ordertotalrefund(ed)?|"
        "(ruck)?erstattung(en|sbetrag)?|erstattet(erbetrag)?|remboursements?|(montant)?rembourse|reembolsos?|"
        "(importe|monto|valor)?reembolsado|rimbors[oi]|(importo)?rimborsato|terugbetaling|terugbetaald(bedrag)?|"
        f"({_AMOUNT}){_OF}(remboursement|reembolso|rimborso)"
    ],
    "status": [
        "status|statut|estado|estatus|stato|situacao|etat|"
        + _pair("status|state|statut|etat|estado|stato|situacao", f"{_ORDER}|{_INVOICE}|financial|payment|post|"
                "zahlung|paiement|pago|pagamento|betaal|betaling")
    ],
    "cancelled": [
        "(is|order|date)?(cancell?ed|voided)(at|on|date)?|cancell?(ation)?date|storniert(am)?|stornodatum"
    ],
    "type": ["type|typ|tipo|soort|" + _pair("type|typ|art|tipo|soort", f"{_ORDER}|{_INVOICE}|event|record|entry")],
    "currency": [
        "(order|base|transaction|payment|invoice)?(currency|ccy|curr)(code|iso)?|wahrung|waehrung|devise|monnaie|"
        "moneda|divisa|moeda|valuta|munt(eenheid)?"
    ],
    "recency": [
        f"({_SUM_OF}|minof)?(recency|recence|recencia|recenza|recentheid|aktualitat)(in|en|em)?({_DAYS})?|daysinactive|"
        f"({_DAYS})(since|seit|depuis|desde|da|dall|sinds)(le|la|el|a|de|dem|der)?({_LAST}|prior|previous)?"
        f"({_ORDER}|{_INVOICE})?|({_DAYS})since({_LAST})[a-z]*|{_LAST_ORDER}({_DAYS})(ago)?",
        "r",
        f"({_DAY})?{_OF}{_LAST_ORDER}({_DAY}|at|on)?|({_LAST})({_DAY}){_OF}({_ORDER})|"
        f"{_MAX_OF}({_ORDER_DAY})|({_ORDER_DAY})max",
        f"({_LAST})(visit|seen|active|activity)?({_DAY}|at|on)?",
    ],
    "frequency": [
        f"(purchase|order|{_SUM_OF})?(frequency|freq)|(kauf|bestell)?(frequenz|haufigkeit|haeufigkeit)|"
        "frequence|frecuencia|frequencia|frequenza|frequentie",
        f"(total|sum|num|n|nb|no|number|count|lifetime|historic|anzahl|nombre|numero|qtde?|aantal){{0,2}}{_OF}("
        "orders|purchases|transactions|invoices|bestellungen|kaufe|auftrage|rechnungen|commandes|achats|factures|"
        "pedidos|compras|facturas|ordini|acquisti|fatture|bestellingen|aankopen|facturen)(count|placed)?|"
        f"(order|purchase|transaction|invoice|payment)count|{_COUNT_OF}({_ORDER}|{_INVOICE})s?({_ID})?|"
        f"({_ORDER}|{_INVOICE})({_ID})?nunique",
        "f",
    ],
    "monetary": [
        f"({_SUM_OF})?monetary(value|amount|total)?|monetar(er)?(wert)?|(valeur)?monetaire|(valor|valore)?monetario|"
        "geldwert",
        f"({_SUM_OF})?(total|lifetime|customer|net|sum|money)?({_AMOUNT}|spending|gast(ad)?o|spesa|speso|ausgaben|"
        "depenses?|besteed|uitgaven){1,3}(sum)?|total(purchase|order|transaction)(amount|value)|"
        f"totalpricesum|{_TURNOVER}",
        "m|(historic)?(ltv|clv|customerlifetimevalue)",
        "(total)?purchases",  # if they are no count
    ],
    "email": [
        f"{_OWN}({_EMAIL})|" + _pair(_EMAIL, _CUSTOMER),
        f"(?!accept|.*(market|opt|consent|sub|{_STAFF})).*({_EMAIL})",
    ],
    "phone": [f"({_CUSTOMER})?{_PHONE}", f"{_OWN}{_PHONE}|contact(no|number)", _ANYWHERE + _PHONE],
    "first_name": [f"{_OWN}(firstname|givenname|forename|vorname|prenom|voornaam|primeironome)"],
    "last_name": [f"{_OWN}(lastname|surname|familyname|nachname|nomdefamille|apellidos?|sobrenome|cognome|achternaam)"],
    "name": [
        _pair("name|fullname|nom|nombre|nome|naam", f"{_CUSTOMER}|billing|billto|contact"),
        "(full)?name|nom|nombre|nome|naam|shippingname",
    ],
    "street": [f"{_OWN}(street|address(line)?1|streetaddress)"],
    "city": [f"{_OWN}({_CITY})", f"{_ANYWHERE}({_CITY})"],
    "state": [f"{_OWN}((state|province)(code)?|bundesland|provincia|provincie)", f"{_ANYWHERE}(state|province)"],
    "zip": [f"{_OWN}({_ZIP})", f"{_ANYWHERE}({_ZIP})"],
    "country": [f"{_OWN}({_COUNTRY})", f"{_ANYWHERE}({_COUNTRY})"],
    "consent": [
        f"(?!{NOT_CONSENT})"
        "(.*(accepts?(email)?marketing|consent|optin|optedin|newsletter|einwilligung|toestemming|consenso|"
        "nieuwsbrief).*|(is|email)?subscribed|"
        "(email)?marketing(allowed|permission|ok|status|emails?|subscription|subscribed)?|emailsubscriptionstatus)"
    ],
    "opt_out": [
        f"(?!.*(sms|whatsapp))({_DECLINES}|.*(unsubscribed?|opt(ed)?out|donot(contact|email|mail|market)|abgemeldet)).*"
    ],
    "category": [
        f"({_CUSTOMER}|sales|order|acquisition|marketing|traffic|utm|loyalty)?(channel|source|region|segment|group|"
        "tier|gender|market|store|kanal|canal|canale|kanaal|regiao|regione|regio|geschlecht|filiale)|"
        f"({_CUSTOMER})(type|typ|gruppe)"
    ],
}  # fmt: skip

# Headers that only hint at a role, and those that must not be taken for it.
AMOUNT_HINT = f".*({_AMOUNT}|paid|payment|dollars?|euros?|gross|brutto).*|{_NET}"
CONSENT_HINT = (
    f"(?!{NOT_CONSENT}|.*(campaign|respon|click|open|sent$))"
    ".*(marketing|werbung|werbe|publici|mailing|mail.*(subscri|permi|allow)|(subscri|receive|accept|allow).*mail).*"
)
IN_CENTS = f".+{_IN_CENTS}"
NOT_AMOUNT = (
    ".*(tax|vat|mwst|steuer|tva|btw|iva$|impuesto|imposto|ship|freight|versand|envio|frete|spedizione|verzend|"
    "discount|rabatt|remise|descuento|desconto|sconto|korting|coupon|fee|refund|subtotal|cost|profit|margin|unit|"
    "qty|quantity|items|weight|count$|orders|outstanding|due$|balance|points|score|rating|bewert|valoraci|avg|"
    "average|tips?$|days|installment|lifetime|percent|rate$|articulos|articles|itens|articoli|unidades).*"
)
NOT_ORDER_DATE = (
    ".*(ship|deliver|due|birth|dob|cancel|update|modif|signup|regist|join|since|first|expir|refund|fulfil|"
    "liefer|versand|geburt|fallig|livraison|expedition|naissance|echeance|envio|entrega|nacimiento|nascimento|"
    f"vencimi?ento|spedizione|consegna|nascita|scadenza|verzend|lever|geboorte|verval|{_LAST}).*"
)
NOT_FEATURE = (
    f"(row|s|sl|sr|serial)?({_ID})|row|index|unnamed[0-9]*|level[0-9]|[rfm]|(r|f|m|rf|fm|rfm|recency|frequency|monetary)"
    "(score|rank|quartile|quintile|class|segment|group|cell)|rfm|(cluster|segment)(id|label|number)?|holdout"
)
SOMEONE_ELSES = f".*({_STAFF}).*"
NET_OF_REFUNDS = "net(sales|revenue|payments?)|.*refunds?"
CONVERTED = f".*(converted|(base|home|reporting|shop)(currency)?).*|.+({CURRENCY_CODES.lower()})"

_WITH_TAX = r"\b(in[ck]l?|ex[ck]?l?|zzgl|con|sin|com|sem)(uding)?\W+(vat|tax(es)?|gst|mwst|ust|btw|iva|tva)\b\W*"
_CHANGES_MEANING = r"(?i).*(month|week|year|score|rank|tax|vat|ship|deliver|discount|fee|refunded|%).*"


@lru_cache(maxsize=4096)
def spellings(header: str) -> tuple[str, str]:
    """The header squashed, and the same without a remark or unit that leaves its meaning alone.

    >>> spellings("Total incl. VAT"), spellings("total_EUR"), spellings("Recency (months)")
    (('totalinclvat', 'total'), ('totaleur', 'total'), ('recencymonths', 'recencymonths'))
    """
    header = header[:200].replace("#", " no ")
    bare = re.sub(f"(?i){_WITH_TAX}", "", header.replace("_", " ")).strip()
    bare = re.sub(r"[(\[].*?([)\]]|$)", lambda found: found[0] if re.match(_CHANGES_MEANING, found[0]) else "", bare)
    return squash(header), squash(re.sub(rf"(?i) (in |en |em )?({CURRENCY_CODES}|utc|gmt|ttc|[$€£])$", "", bare))


def fits(pattern: str, header: str) -> bool:
    return any(re.fullmatch(pattern, spelling) for spelling in spellings(header))


@lru_cache(maxsize=2**15)
def rank(role: str, header: str) -> int | None:
    """How well a header fits a role: 0 is best, and None is not at all."""
    return next((position for position, pattern in enumerate(HEADERS[role]) if fits(pattern, header)), None)


def names(role: str, header: str) -> bool:
    """Whether a header plainly says that its column has a role."""
    return role in HEADERS and rank(role, header) is not None


def in_cents(header: str) -> bool:
    return fits(IN_CENTS, header)


def is_known(header: str) -> bool:
    return len(header) > 1 and any(rank(role, header) is not None for role in HEADERS)


def is_label(header: str) -> bool:
    """Ids, row numbers and old scores are numbers that measure nothing."""
    ends_in_id = re.search(r"[\W_](?i:id|code|key)$|[a-z](ID|Id)$", header)
    known = any(rank(role, header) is not None for role in ("zip", "phone"))
    known = known or any(rank(role, header) in (0, 1) for role in ("customer", "order"))
    return bool(ends_in_id or known or re.fullmatch(NOT_FEATURE, squash(header)))
