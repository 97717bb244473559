"""The language of a query, and the words in it that carry no meaning."""

from __future__ import annotations

import re

from .words import STOPWORDS, words

# The first match wins: kana before Han, Ukrainian letters before Cyrillic, Persian before Arabic.
_LANGUAGE_OF_LETTERS = {
    "ja": "[\u3040-\u30ff]",
    "ko": "[\uac00-\ud7af]",
    "zh": "[\u4e00-\u9fff]",
    "uk": "[іїєґ]",
    "ru": "[а-я]",
    "fa": "[پچژگ]",
    "ar": "[\u0620-\u064a]",
    "he": "[\u05d0-\u05ea]",
    "el": "[ά-ώ]{3}",
    "th": "[\u0e01-\u0e5b]",
    "hi": "[\u0900-\u097f]",
    "vi": "[\u1ea0-\u1ef9ơư]",
    "pl": "[łąężź]",
    "tr": "[ğış]",
    "de": "ß",
    "es": "[ñ¿¡]",
    "pt": "[ãõ]",
}
_COMMON_WORDS = {
    "en": "the a an how what why is are to of and for in with do does on",
    "de": "der die das und ist wie was fur mit nicht ein eine ich von im warum auf zu den man",
    "fr": "le la les des est comment pourquoi pour avec une du et dans quel quelle un sur qui que",
    "es": "el la los las es como que por para con una del y cual donde un en de se",
    "pt": "o os um uma como que para com nao do da em qual",
    "it": "il lo gli che come per con una della di perche cosa",
    "nl": "het een van hoe wat voor met niet waarom en",
}


def query_language(text: str) -> str:
    """An ISO 639-1 code; `en` if nothing points to another language."""
    if not text.isascii():
        for language, letters in _LANGUAGE_OF_LETTERS.items():
            if re.search(letters, text.lower()):
                return language
    query_words = set(words(text))
    return max(_COMMON_WORDS, key=lambda language: len(query_words.intersection(_COMMON_WORDS[language].split())))


def stop_words(text: str) -> frozenset[str]:
    """English stop words, plus those of the text's language if the text uses two or more. One may be just a name."""
    common_words = frozenset(_COMMON_WORDS.get(query_language(text), "").split())
    used = common_words.intersection(words(text))
    return STOPWORDS | common_words if len(used) >= 2 else STOPWORDS
