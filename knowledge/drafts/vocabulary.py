"""Reduce words to what they are about, so that an analyst's wording matches a filing's."""

import re
from functools import lru_cache

from ..text.terms import fold, is_cjk, stem, words_and_runs
from .chinese import words_and_characters

Terms = frozenset[str]

# Each line has some terms, and then the other ways to say them. Longer phrases come first.
_GLOSSARY = """
    net: attributable to (?!non)(?:[\\w.,&'-]+ ){0,4}?(?:common )?(?:share|stock)(?:holders|owners)
    cogs: costs? of (?:(?:goods|products)(?: sold)?|sales|revenues?)|营业成本|销售成本
    revenue: (?:net |operating )?(?:revenues?|sales)|top[ -]line|turnover|sold|sells\
|营业总?收入|营收|净?销售(?:额|收入)|收入
    netprofit margin: net (?:profit |income )?margins?|净利润?率
    operating profit margin: (?:operating|ebit) margins?|营业利润率
    netprofit: net (?:income|earnings|profit|loss)(?:es|s)?|bottom[ -]line|净利润?|净收益|净亏损
    operating profit: ebit|(?:income|earnings|profit) from operations|[营经]业?营?利润
    eps: (?:net )?(?:earnings|income|profit)(?: \\(?loss\\)?)? per(?= (?:\\w+ ){0,2}share)|每股收益
    gross profit margin: gross (?:margin|profit) (?:rate|percentage)|gross margins?|毛利率
    gross profit: 毛利润?
    margin: (?:as an? )?(?:%|percent(?:age)?) of (?:total |net )*(?:revenues?|sales)|利润率
    impairment: impairment (?:losses|loss|charges?)|write-?(?:downs?|offs?)
    profit: income(?! tax)|earnings|earn(?:ed|s)?|profitability|loss(?:es)?|lost|利润|盈利|亏损
    freecash cash: free cash flows?|fcf|自由现金流量?
    operating cash: cfo(?= (?:of|was) \\W?\\d)|ocf|经营(?:活动|性)?(?:产生的)?现金流(?:量净额|量)?
    cash: cash (?:in|out)?flows?|cash and (?:cash )?equivalents|现金
    operating: operations
    capex: capital (?:expenditures?|spending|investments?)|资本[开支][支出]\
|(?:purchases? of|additions? to|payments? for) property(?:,? plant,?)?(?: and equipment)?
    repurchase: buy-?backs?|(?:buy(?:s|ing)?|bought) back|回购
    acquire: acquisitions?|buy(?:s|ing)?|bought|purchas(?:e[ds]?|ing)|takeovers?|took over|[收并]购
    employee: employ(?:s|ed|ing)?|staff|head ?count|workforce|workers|associates|people|personnel\
|员工|雇员|职工
    expense: costs?|spending|expenditures?|charges?|outlays?|费用|[开支][支出]|成本
    research development: r&d|研发
    selling general administrative: sg&a
    depreciation amortization: d&a
    property plant equipment: pp&e
    ceo: (?:chief|principal) executive(?: officer)?|首席执行官
    cfo: (?:chief|principal) financial(?: officer)?|finance chief|首席财务官
    coo: chief operating(?: officer)?
    chair: chair(?:man|woman|person)|董事长
    debt: borrowings?|债务
    dividend: payouts?|股息|分红|派息
    share: stock|股票
    stockholder: shareholders?|shareowners?|股东
    samestore: comparable(?= (?:\\w+ )?(?:sales|revenue|growth|basis))\
|same-store|like-for-like|comps?|同店|可比
    online: e-?commerce|线上|电商
    international: (?:outside (?:of )?(?:the )?|non-)(?:u\\.s\\.|united states)\
|abroad|overseas|foreign(?! (?:curr|exch))|国际|海外
    usa: u\\.s\\.(?:a\\.)?|united states|美国
    uk: u\\.k\\.|united kingdom|(?:great )?britain|british
    program: programmes?
    currency: (?:foreign )?exchange rates?|foreign (?:currency|exchange)|fx|汇率
    constant currency: currency[ -]neutral|operationally
    adjusted: non-gaap|调整后
    guidance: outlook|guide[ds](?= (?:to|for))|forecasts?|expect(?:s|ed)?|anticipates?|预计
    facility: plants?(?!,? (?:and|&) equip)|factory|factories|工厂
    manufacture: (?:makes?|made)(?! up)|produc(?:e[ds]?|ing|tion)
    incorporate: founded|established(?= (?:in|on|by))|成立
    headquarter: head office|总部
    store: shops|unit counts?|门店
    customer: clients?|shoppers?|[客顾][户客]
    backlog: order book
    diluted: 摊薄|稀释
    asset: 总?资产
    liability: 总?负债
    inventory: 存货|库存
    tax: 所得税
"""
_ENTRIES = [line.strip().split(": ", 1) for line in _GLOSSARY.strip().splitlines()]
_SYNONYM = re.compile(f"(?<![a-z])(?:{'|'.join(f'({ways})' for _, ways in _ENTRIES)})(?![a-z])")

_UP = r"(?<!ma[dk]e )(?<![mt]akes )(?<!making )(?<!t[ao][ok][ek] )(?<!set )(?<!added )up(?! to\b)"
_RISE = (
    rf"\b(?:rose|ris(?:e[ns]?|ing)|increas\w+|gr[eo]w(?:s|n|th|ing)?|{_UP}|jump\w*|climb\w*|surg(?:e[ds]?"
    r"|ing)|soar\w*|advanced|expand(?:ed|ing|s)|widen\w*|lift(?:ed|s|ing)|boost\w*|hike[ds]?"
    r"|gained|higher|doubl(?:ed|ing)|tripl(?:ed|ing)|lea(?:pt|ped)|swelled|rebound(?:ed)?"
    r"|rais(?:e[ds]|ing))\b"
    r"|增[长加至到]?|[上提][升高]|上?涨|扩大|延长|翻[倍番]"
)
_FALL = (
    r"\b(?:fell|fall(?:s|en|ing)?|decreas\w+|declin\w+|drop\w*|(?<!wr[io]te )(?<!break)down"
    r"|reduc\w+|shr[aiu]nk\w*|cut"
    r"|sli(?:d|de|ps?|pped|pping)|dip(?:ped)?|slump\w*|plung\w+|tumbl\w+|sank|narrow(?:ed|ing|s)"
    r"|lower(?:ed)?|halved|contracted|eased|trimmed|slashed|retreated|collaps\w+"
    r"|compress(?:ed|ion))\b"
    r"|[缩削]?减少?|下?降低?|下?跌|下滑|缩[小窄短]|收窄"
)
_BETTER, _WORSE = r"\bimprov(?:ed|ement|ing)\b|改善", r"\b(?:worsen|deteriorat|weakened)\w*|恶化"
MOVEMENT = re.compile(
    rf"(?P<rise>{_RISE})|(?P<fall>{_FALL})|(?P<better>{_BETTER})|(?P<worse>{_WORSE})", re.I
)

# These words say nothing of what a figure measures, or a sentence is about.
_EMPTY_WORDS = """
    a about above across after against ago all almost alone already also although among amount an
    and another any approximately are around as at back be because been before being below between
    both bring brought but by came can change co come company corp ltd
    compare comparison contribute corporation
    could did do does during each earlier either end ended equal even every far few figure firm
    fiscal follow for from full further fy gave generate get give go got group had half has have he
    held her here his hold how however i if in inc include into is it its just last latest least
    less level like many may me meanwhile might month more most much my near nearly net no nor not
    now number of off on only onto or our out over overall own per percent percentage period
    point post previous prior pts put quarter quarterly ran rather reach record remain report
    represent respectively result roughly run s said same saw say see segment she should since
    slightly so some stand still stood such take than that the their them then there therefore these
    they this those though three through throughout thus time to together too took total under unit
    until upon us versus very via vs was we week well went were what when where whereas whether
    which while who whole whom whose why will with within without would year yet yoy you your
    extra quite today again besides plus way thing lot big main driven drove due thanks help reflect
    attributable management look seen keep flat unchanged once finish
    activity count provide use used spent book basis business group wide
    consolidated division first second third fourth six nine twelve annual annually
    million billion thousand dollar bn mn january february march april june july august september
    october november december
"""
_EMPTY = frozenset(map(stem, _EMPTY_WORDS.split()))
# These are matched as written, since "essential" and "current" do say something.
_ADVERBS = """
    actually additionally broadly chiefly considerably currently essentially formerly heavily
    largely mainly modestly mostly notably partially partly primarily really recently sharply
    significantly simply steadily strongly substantially virtually
"""
_EMPTY_AS_WRITTEN = frozenset(_ADVERBS.split())
_TELLING = frozenset(
    ["general", "generation", "user", "users", "bookings", "running"]
)  # Of empty stems.
_EMPTY_CHINESE = re.compile(
    "同比|环比|达到|约为|大约|超过|左右|[上去今全本]年(?:同期)?|财年|年[度初末底]|截至|本?公司|报告期内?"
    "|实现|其中|分别|以及|目前|如今|后来|[的了是在有和与及或为被将也都就而并且于之其这那该等他她它们约达较至从还曾已]"
)
_MOST_CACHED = 20_000


@lru_cache(_MOST_CACHED)
def terms_of(text: str) -> Terms:
    """Return the stems of the words that name things, and for Chinese its characters too."""
    text = MOVEMENT.sub(" ", _SYNONYM.sub(_usual_terms, fold(re.sub(r"\bUS\b", "U.S.", text))))
    terms: set[str] = set()
    for word in words_and_runs(_EMPTY_CHINESE.sub(" ", text)):
        if is_cjk(word):
            terms.update(words_and_characters(word))
        elif word in _TELLING or not (
            word.isdigit() or word in _EMPTY_AS_WRITTEN or stem(word) in _EMPTY
        ):
            terms.add(stem(word))
    return frozenset(terms)


def with_usual_terms(text: str) -> str:
    """Add the glossary's terms to a text, for a search to find it by."""
    return " ".join([text, *map(_usual_terms, _SYNONYM.finditer(fold(text)))])


def _usual_terms(found: re.Match[str]) -> str:
    return f" {_ENTRIES[(found.lastindex or 1) - 1][0]} "


MEASURES = terms_of(
    "revenue cogs netprofit profit eps margin gross operating cash freecash capex expense "
    "debt dividend employee repurchase tax asset liability inventory backlog store"
)
"""These terms say what is measured, where others say whose it is."""
BURDENS = terms_of("expense cogs debt tax liability leverage ratio")
"""These get better by falling."""
OFFICES = terms_of("ceo cfo coo")
REVENUE = terms_of("revenue")
PROFIT = terms_of("profit netprofit eps")
