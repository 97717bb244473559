"""Search regions. The codes are country-language, as DuckDuckGo has them; locales and single codes are read too."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..errors import InvalidInputError
from ..runtime.arguments import shown


class Region(NamedTuple):
    """`country` (ISO 3166, upper case) and `language` (ISO 639-1) are "" for `wt-wt`, which is no region."""

    code: str
    country: str
    language: str

    @property
    def is_traditional_chinese(self) -> bool:
        return self.language == "zh" and self.country in ("TW", "HK", "MO")


def _codes(text: str) -> list[str]:
    return text.split()


# The first code of a country or a language is what that country or language means alone.
LISTED_CODES = _codes("""
    us-en uk-en de-de fr-fr es-es pt-pt it-it nl-nl cn-zh jp-jp kr-kr ru-ru ar-es at-de au-en be-nl be-fr bg-bg br-pt
    ca-en ca-fr ch-de ch-fr cl-es co-es es-ca ct-ca cz-cs dk-da ee-et fi-fi gr-el hk-tzh hr-hr hu-hu id-en ie-en il-en
    in-en is-is lt-lt lv-lv mx-es my-en no-no nz-en pe-es ph-en pk-en pl-pl ro-ro se-sv sg-en sk-sk sl-sl th-en tr-tr
    tw-tzh ua-uk us-es vn-en xa-ar za-en""")
_OTHER_HOMES = _codes("il-he in-hi vn-vi ir-fa bd-bn rs-sr my-ms ke-sw pk-ur in-ta")
_ISO_COUNTRY = {"uk": "gb", "xa": "sa", "ct": "es", "sl": "si"}
_ISO_LANGUAGE = {"jp": "ja", "kr": "ko", "tzh": "zh", "nb": "no", "nn": "no", "iw": "he"}
_COUNTRIES = frozenset(
    _codes("""
    ad ae af ag al am ao ar at au az ba bb bd be bf bg bh bi bj bm bn bo br bs bt bw by bz ca cd cf cg ch ci cl cm cn
    co cr cu cv cy cz de dj dk dm do dz ec ee eg er es et fi fj fo fr ga gb gd ge gh gi gl gm gn gq gr gt gw gy hk hn
    hr ht hu id ie il in iq ir is it jm jo jp ke kg kh km kr kw kz la lb lc li lk lr ls lt lu lv ly ma mc md me mg mk
    ml mm mn mo mr mt mu mv mw mx my mz na ne ng ni nl no np nz om pa pe pg ph pk pl pr ps pt py qa ro rs ru rw sa sb
    sc sd se sg si sk sl sm sn so sr ss sv sy sz td tg th tj tl tm tn to tr tt tw tz ua ug us uy uz vc ve vn vu ws ye
    za zm zw""")
)
_LANGUAGES = frozenset(
    _codes("""
    af am ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu he hi hr hu hy id is it ja ka kk km kn ko
    lo lt lv mk ml mn mr ms mt my ne nl no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh zu""")
)
WORLD = Region("wt-wt", "", "")


def _from_code(code: str) -> Region:
    country, language = code.split("-")
    return Region(code, _ISO_COUNTRY.get(country, country).upper(), _ISO_LANGUAGE.get(language, language))


_KNOWN = [_from_code(code) for code in LISTED_CODES + _OTHER_HOMES]


def _from_pair(country: str, language: str) -> Region | None:
    country, language = "gb" if country == "uk" else country, _ISO_LANGUAGE.get(language, language)
    if country not in _COUNTRIES or language not in _LANGUAGES:
        return None
    known = (region for region in _KNOWN if (region.country, region.language) == (country.upper(), language))
    return next(known, Region(f"{country}-{language}", country.upper(), language))


def _from_single(code: str) -> Region | None:
    countries = (region for region in _KNOWN if code in (region.country.lower(), region.code[:2]))
    languages = (region for region in _KNOWN if region.language == _ISO_LANGUAGE.get(code, code))
    return next(countries, None) or next(languages, None) or _from_pair(code, "en")


def country_region(code: str) -> Region:
    """As `parse_region`, for a code that can only be a country's: `et` is Ethiopia, not Estonian."""
    known = (region for region in _KNOWN if region.country == code.upper())
    return next(known, None) or _from_pair(code.lower(), "en") or parse_region(code)


def language_region(tag: str) -> Region:
    """As `parse_region`, for a tag that starts with a language: `uk` is Ukrainian, not Britain."""
    language, _, country = tag.lower().partition("-")
    if country:
        return _from_pair(country, language) or parse_region(tag)
    known = (region for region in _KNOWN if region.language == _ISO_LANGUAGE.get(language, language))
    # No region is better than that of a country with the same letters.
    return next(known, WORLD if language in _LANGUAGES else None) or parse_region(tag)


def parse_region(text: object) -> Region:
    """Read `us-en`, `en-US`, `en_US.UTF-8`, `zh-Hant-TW`, `de` or `wt-wt`, in any letter case."""
    typed = text.strip().lower().partition(".")[0].replace("_", "-") if isinstance(text, str) else "?"
    if text is None or typed in ("", "wt-wt", "wt", "all", "any", "none", "world", "worldwide", "global"):
        return WORLD
    if typed in LISTED_CODES:
        return _from_code(typed)
    region = None
    match re.sub(r"-(?:hans|hant|latn|cyrl)\b", "", "tw" if typed == "zh-hant" else typed).split("-"):
        case [single]:
            region = _from_single(single)
        case [first, second]:
            region = _from_pair(second, first) or _from_pair(first, second)
    if region is None:
        raise InvalidInputError(
            f"unknown region {shown(text)}; valid values: wt-wt (no region), country-language such as us-en, uk-en or "
            "de-de, a locale such as en-US or pt-BR, or a country or language code such as de"
        )
    return region
