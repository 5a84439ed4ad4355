"""Countries and US states as the codes that ad platforms want, and phone numbers in E.164."""

import unicodedata
from functools import cache

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError

_LANGUAGES = "en de fr es pt it nl pl cs sv da nb fi tr el ru ja zh".split()
_IN_COMMON_USE = {
    "GB": ("UK", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland", "Großbritannien"),
    "IE": ("Eire", "Republic of Ireland"),
    "NL": ("Holland", "The Netherlands"),
    "KR": ("Republic of Korea",),
    "CI": ("Ivory Coast",),
    "TR": ("Turkey",),
    "AE": ("UAE",),
    "ZA": ("RSA",),
    "HK": ("Hong Kong SAR",),
}
"""What people write, and no standard lists."""


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold().replace("&", "and"))))


@cache
def us_states() -> dict[str, str]:
    """Each state's two letters by its name, both in lower case and without spaces."""
    import pycountry

    states = pycountry.subdivisions.get(country_code="US") or ()
    return {_letters(state.name): state.code[3:].lower() for state in states}


def countries(language: str = "en") -> dict[str, str]:
    """Each two-letter code with the country's name, in the order of the names."""
    import pycountry
    from babel import Locale

    names = Locale(language).territories
    codes = {country.alpha_2 for country in pycountry.countries} | {"XK"}  # Kosovo has no ISO code yet
    return {code: names[code] for code in sorted(codes & set(names), key=lambda code: _letters(names[code]))}


@cache
def _codes() -> dict[str, str]:
    import pycountry

    codes = {_letters(name): code for language in reversed(_LANGUAGES) for code, name in countries(language).items()}
    for country in pycountry.countries:
        names = (getattr(country, field, country.name) for field in ("official_name", "common_name", "name", "alpha_3"))
        codes |= dict.fromkeys(map(_letters, names), country.alpha_2)
    codes |= {_letters(name): code for code, names in _IN_COMMON_USE.items() for name in names}
    return codes | {code.lower(): code for code in countries()}


def country_code(country: str) -> str | None:
    """
    >>> [country_code(name) for name in ("de", "Allemagne", "U.K.", "Etats-Unis", "GRC", "Unspecified")]
    ['DE', 'DE', 'GB', 'US', 'GR', None]
    """
    return _codes().get(_letters(country))


def known_country(country: str) -> str:
    if not (code := country_code(country)):
        raise SegmentationError(f"There is no country {quoted(country)}. Give its two-letter code, such as US or GB.")
    return code


def e164(phone: str, country: str | None) -> str | None:
    """A number with its country code, or None where that is not known or the length is impossible.

    >>> e164("020 7946 0018", "GB"), e164("020 7946 0018", None), e164("555-0100", "US")
    ('+442079460018', None, None)
    """
    import phonenumbers

    try:
        number = phonenumbers.parse(phone, country)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
