"""The words that carry only grammar, in languages other than English and Chinese."""

import re
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from .languages import COMMON_WORDS, QUESTION_WORDS, language_name

_IN_TANTIVY = ("da", "de", "es", "fi", "fr", "it", "nl", "pt", "ru", "sv")
# tantivy's lists were made for documents, so they lack many words with which people ask.
_OF_LATIN_SCRIPT = {
    "de": "viel vielen lange oft hoch wurden worden heißt heißen hieß nennt nannte genannt lautet "
    "name art gab dass darf dürfen müssen soll sollen konnte konnten bitte erkläre beschreibe",
    "es": "llama llaman llamaba nombre tipo puede pueden debe deben debo ser hace favor explica "
    "describe dime cuanto cuantos cuales según",
    "fr": "appelle nom type peut peuvent puis dois doit faut être avoir fait quoi plaît explique "
    "expliquez décris décrivez",
    "it": "chiama nome tipo può possono deve devo essere stato stata cos favore spiega descrivi",
    "nl": "heet naam soort mag mogen moeten kunnen werden lang vaak alsjeblieft leg beschrijf",
    "pt": "chama nome tipo pode podem deve devo ser ter porque favor explique descreva",
}
# No English word is spelt like these, so they need no language to be known.
_OF_OTHER_SCRIPTS = """
    сколько почему каков какова каково каковы какое какие какого каких каким какими каком какую
    какому кем кому кого чему чём откуда чей чья чьи это этих этим её который которая которое
    которые которого которой которых котором которым является являются называется называются
    называют назывался называлась также своей своих могу могут должен должны нужно пожалуйста

    ما ماذا من متى أين اين كيف كم لماذا هل أي اي أية بماذا لمن بأي فيم مما في على إلى الى عن مع هو
    هي هم هما أنا نحن الذي التي الذين اللذان هذا هذه ذلك تلك هؤلاء كان كانت كانوا يكون تكون أن ان إن
    أنه أنها أو او و ثم قد لقد تم تمت يتم لا لم لن ليس كل بعض بين بعد قبل عند عندما خلال حتى إذا
    به بها له لها فيه فيها عليه عليها منه منها إليه إليها لدى غير أيضا هناك يمكن يمكنني يجب اسم
    يسمى تسمى نوع ماهو ماهي حيث كما لكن لهذا لهذه بهذا بهذه اللاتي يمكنك قام قامت

    क्या कौन कौनसा कौनसी किस किसे किसने किसका किसकी किसके किसको किससे किसमें किन कब कहाँ कहां कैसे
    कैसा कैसी क्यों कितना कितनी कितने का की के को में से पर ने तक लिए द्वारा है हैं था थी थे थीं हो
    होता होती होते होने हुआ हुई हुए और या एक यह वह ये वे इस उस इन उन इसे इसका इसकी इसके उसका उसकी उसके
    जो जिस जिसे जब कि भी ही तो सा सी नहीं किया किए किये कर करता करती करते करना करने गया गई गए गयी जाता
    जाती जाते जा सकता सकती सकते रहा रही रहे वाला वाली वाले अपना अपनी अपने मैं मुझे हम आप कुछ किसी
    कोई साथ बारे रूप नाम कहा कहते प्रकार चाहिए कृपया

    อะไร ใคร ใด ไหน ที่ไหน เมื่อไร เมื่อไหร่ เมื่อใด อย่างไร ยังไง ทำไม เท่าไร เท่าไหร่ เท่าใด กี่ ไร ไหม
    หรือ หรือไม่ บ้าง ที่ ซึ่ง ของ ใน และ กับ แก่ แต่ จาก ถึง โดย ด้วย เพื่อ สำหรับ ต่อ ตาม เมื่อ ว่า คือ
    เป็น มี ได้ ให้ ไป มา จะ ถูก การ ความ นี้ นั้น อยู่ แล้ว ก็ ไม่ อย่าง สิ่ง ทำ ทำให้ เรียก ชื่อ ต้อง
    สามารถ ควร เกี่ยว เกี่ยวกับ ฉัน ผม เรา คุณ เขา มัน ครับ ค่ะ คะ กรุณา เพราะ
"""
_ANYWHERE = frozenset(_OF_OTHER_SCRIPTS.split())
_CYRILLIC = re.compile("[а-яё]")


@lru_cache(maxsize=20_000)
def is_stop_word(word: str, language: str = "en") -> bool:
    """Look a folded word up. The language matters to Latin letters: "die" and "war" are German."""
    if word in _ANYWHERE:
        return True
    language = "ru" if _CYRILLIC.match(word) else language
    is_listed = language in _IN_TANTIVY and not _stop_filter(language).analyze(word)
    return is_listed or (language != "en" and word in _own_words(language))


@cache
def _own_words(language: str) -> frozenset[str]:
    lists = (COMMON_WORDS, QUESTION_WORDS, _OF_LATIN_SCRIPT)
    return frozenset(word for of in lists for word in of.get(language, "").casefold().split())


@cache
def _stop_filter(language: str) -> TextAnalyzer:
    stop_words = Filter.stopword(language_name(language).lower())
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(stop_words).build()
