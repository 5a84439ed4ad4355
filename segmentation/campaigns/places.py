"""Countries and US states as the codes that ad platforms want, and phone numbers in E.164."""

import unicodedata
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.resources import files
from types import ModuleType

from segmentation.common.formatting import quoted
from segmentation.errors import SegmentationError

_LANGUAGES = ("aa", "en", "de", "fr", "es", "pt", "it", "nl")
_OTHER_NAMES = {
    "US": "usa, united states of america",
    "GB": "uk, gbr, great britain, england, scotland, wales, northern ireland, großbritannien",
    "IE": "irl, eire, republic of ireland",
    "NL": "nld, holland, the netherlands",
    "KR": "kor, republic of korea, korea republic of",
    **{"CZ": "cze, czechia", "TR": "tur, türkiye", "RU": "rus, russian federation", "AE": "are, uae", "ZA": "zaf, rsa"},
    **{"AT": "aut", "DK": "dnk", "PL": "pol", "PT": "prt", "SE": "swe", "CN": "chn", "MX": "mex", "JP": "jpn"},
    **{code[:2].upper(): code for code in "aus bel bra can che deu esp fin fra ind ita nor nzl".split()},
}
_STATES = """AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut, DE Delaware,
DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa, KS Kansas,
KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi,
MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York,
NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington,
WV West Virginia, WI Wisconsin, WY Wyoming"""


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold().replace("&", "and"))))


US_STATES = {_letters(state)[2:]: _letters(state)[:2] for state in _STATES.split(",")}


@cache
def _locales() -> dict[str, dict[str, str]]:
    # Loaded by its path, because an import would bring 100 MB of area codes from the same package.
    module = ModuleType("phonenumbers.geodata.locale")
    module.__package__ = "phonenumbers.geodata"
    SourceFileLoader(module.__name__, str(files("phonenumbers") / "geodata" / "locale.py")).exec_module(module)
    return module.LOCALE_DATA


def countries() -> dict[str, str]:
    """Each ISO code with its English name, in the order of the names."""
    names = {
        code: names[names["en"][1:]] if names["en"][0] == "*" else names["en"] for code, names in _locales().items()
    }
    return dict(sorted(names.items(), key=lambda country: _letters(country[1])))


@cache
def _codes() -> dict[str, str]:
    codes = {
        _letters(names[language]): code
        for language in reversed(_LANGUAGES)
        for code, names in _locales().items()
        if not names.get(language, "*").startswith("*")  # a star points at another language's name
    }
    codes |= {_letters(name): code for code, names in _OTHER_NAMES.items() for name in names.split(",")}
    return codes | {code.lower(): code for code in _locales()}


def country_code(country: str) -> str | None:
    """
    >>> [country_code(name) for name in ("de", "Allemagne", "U.K.", "Etats-Unis", "Unspecified")]
    ['DE', 'DE', 'GB', 'US', None]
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
