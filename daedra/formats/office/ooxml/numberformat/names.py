"""The names of months and weekdays, for a format that states its language, as `[$-407]mmmm` does."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple


class CalendarNames(NamedTuple):
    language: str
    months: list[str]
    short_months: list[str]
    #: From Monday.
    weekdays: list[str]
    short_weekdays: list[str]


# By the primary language of a Windows locale identifier: the language's tag, months, weekdays.
_LANGUAGES = {
    0x09: (
        "en",
        "Jan|uary Feb|ruary Mar|ch Apr|il May Jun|e Jul|y Aug|ust Sep|tember Oct|ober Nov|ember Dec|ember",
        "Mon|day Tue|sday Wed|nesday Thu|rsday Fri|day Sat|urday Sun|day",
    ),
    0x07: (
        "de",
        "Jan|uar Feb|ruar Mär|z Apr|il Mai Jun|i Jul|i Aug|ust Sep|tember Okt|ober Nov|ember Dez|ember",
        "Mo|ntag Di|enstag Mi|ttwoch Do|nnerstag Fr|eitag Sa|mstag So|nntag",
    ),
    0x0C: (
        "fr",
        "janv|ier févr|ier mars avr|il mai juin juil|let août sept|embre oct|obre nov|embre déc|embre",
        "lun|di mar|di mer|credi jeu|di ven|dredi sam|edi dim|anche",
    ),
    0x0A: (
        "es",
        "ene|ro feb|rero mar|zo abr|il may|o jun|io jul|io ago|sto sep|tiembre oct|ubre nov|iembre dic|iembre",
        "lun|es mar|tes mié|rcoles jue|ves vie|rnes sáb|ado dom|ingo",
    ),
    0x10: (
        "it",
        "gen|naio feb|braio mar|zo apr|ile mag|gio giu|gno lug|lio ago|sto set|tembre ott|obre nov|embre dic|embre",
        "lun|edì mar|tedì mer|coledì gio|vedì ven|erdì sab|ato dom|enica",
    ),
    0x16: (
        "pt",
        "jan|eiro fev|ereiro mar|ço abr|il mai|o jun|ho jul|ho ago|sto set|embro out|ubro nov|embro dez|embro",
        "seg|unda-feira ter|ça-feira qua|rta-feira qui|nta-feira sex|ta-feira sáb|ado dom|ingo",
    ),
    0x13: (
        "nl",
        "jan|uari feb|ruari maa|rt apr|il mei jun|i jul|i aug|ustus sep|tember okt|ober nov|ember dec|ember",
        "ma|andag di|nsdag wo|ensdag do|nderdag vr|ijdag za|terdag zo|ndag",
    ),
    0x19: (
        "ru",
        "янв|арь фев|раль мар|т апр|ель май июн|ь июл|ь авг|уст сен|тябрь окт|ябрь ноя|брь дек|абрь",
        "пон|едельник вто|рник сре|да чет|верг пят|ница суб|бота вос|кресенье",
    ),
    0x11: ("ja", " ".join(f"{n}月" for n in range(1, 13)), " ".join(f"{day}|曜日" for day in "月火水木金土日")),
    0x12: ("ko", " ".join(f"{n}|월" for n in range(1, 13)), " ".join(f"{day}|요일" for day in "월화수목금토일")),
    0x04: ("zh", " ".join(f"{n}月" for n in range(1, 13)), " ".join(f"星期{day}" for day in "一二三四五六日")),
}
_ENGLISH = _LANGUAGES[0x09]
_PRIMARY_LANGUAGE_BITS = 0x3FF


@lru_cache
def names_for(locale: str) -> CalendarNames:
    """`locale` is a hexadecimal identifier or a tag such as `de-de`. Any other language gets English names."""
    if re.fullmatch("[0-9a-f]{3,8}", locale):
        language, months, weekdays = _LANGUAGES.get(int(locale, 16) & _PRIMARY_LANGUAGE_BITS, _ENGLISH)
    else:
        language, months, weekdays = next((row for row in _LANGUAGES.values() if row[0] == locale[:2]), _ENGLISH)
    return CalendarNames(language, *_long_and_short(months), *_long_and_short(weekdays))


def _long_and_short(names: str) -> tuple[list[str], list[str]]:
    """A bar marks where a name's abbreviation ends."""
    return names.replace("|", "").split(), [name.partition("|")[0] for name in names.split()]
