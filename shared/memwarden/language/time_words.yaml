# Each language's words for time, as patterns, under the English that `periods.py` reads.
# The longest match wins. "<ago" stands before its amount, and "until>" after its date.
# "_" marks words that only look like time, and "" words that are passed over.
es:
  months: enero febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre
  weekdays: lunes martes mi[eé]rcoles jueves viernes s[aá]bados? domingos?
  numbers: una? dos tres cuatro cinco seis siete ocho nueve diez
  words:
    today: hoy|esta (mañana|tarde|noche)
    yesterday: ayer|anoche
    tomorrow: mañana
    day before yesterday: anteayer|antier
    day after tomorrow: pasado mañana
    days: d[ií]as?
    week: semanas?
    month: mes(es)?
    year: años?
    weekend: fin de semana|finde
    last: pasad[oa]
    next: pr[oó]xim[oa]|que viene
    this: est[ea]
    <ago: hace
    in: en|dentro de
    since: desde( hace)?|a partir del?
    until: hasta
    not: "no"
    every: cada|tod[oa]s l[oa]s|los
    always: siempre
    "": el|la|del?
    _: (la|cada) mañana
de:
  months: j[aä]nuar februar märz april mai juni juli august september oktober november dezember
  weekdays: montag dienstag mittwoch donnerstag freitag samstag|sonnabend sonntag
  numbers: eine[mr]? zwei drei vier fünf sechs sieben acht neun zehn
  words:
    today: heute( morgen)?
    yesterday: gestern( morgen)?
    tomorrow: morgen
    day before yesterday: vorgestern
    day after tomorrow: übermorgen
    days: tag(en?)?
    week: wochen?
    month: monat(en?)?
    year: jahr(en?)?
    weekend: wochenende
    last: (letzt|vergangen|vorig)e[mnrs]?
    next: (nächst|kommend)e[mnrs]?
    this: diese[mnrs]?
    <ago: vor
    in: in|im
    since: seit|ab
    until: bis( zum| ende)?
    not: nicht|keine?
    every: jede[mnrs]?
    always: immer
    "": am|de[mnr]
    _: (am|jeden|guten) morgen
fr:
  months: janvier f[eé]vrier mars avril mai juin juillet ao[uû]t septembre octobre novembre d[eé]cembre
  weekdays: lundi mardi mercredi jeudi vendredi samedi dimanche
  numbers: une?|1er deux trois quatre cinq six sept huit neuf dix
  words:
    today: aujourd'hui|ce (matin|midi|soir)
    yesterday: hier
    tomorrow: demain
    day before yesterday: avant-hier
    day after tomorrow: après-demain
    days: jours?
    week: semaines?
    month: mois
    year: ans?|années?
    weekend: week-?end
    last: derni(er|ère)|passée?
    next: prochaine?
    this: ce|cette
    <ago: il y a
    in: en|dans
    since: depuis|à partir d[eu]
    until: "jusqu'(à|au|en)"
    not: pas
    always: toujours
    every: 'chaque|tou(te)?s les|le(?= (lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche)(?! \d))'
    "": l[ea]?
pt:
  months: janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
  weekdays: >-
    segunda(-feira|(?!.\w)) terça(-feira)? quarta(-feira|(?!.\w)) quinta(-feira|(?!.\w))
    sexta(-feira|(?!.\w)) s[aá]bado domingo
  numbers: uma? dois|duas três quatro cinco seis sete oito nove dez
  words:
    today: hoje
    yesterday: ontem
    tomorrow: amanhã
    day before yesterday: anteontem
    day after tomorrow: depois de amanhã
    days: dias?
    week: semanas?
    month: mês|meses
    year: anos?
    weekend: (fim|final) de semana
    last: passad[oa]
    next: pr[oó]xim[oa]|que vem
    this: n?es[st][ea]
    <ago: há|faz
    ago: atrás
    in: em|daqui a
    since: desde|a partir de
    until: até
    not: não
    every: tod[oa]s?|cada
    always: sempre
    "": 'n?[oa]s?|de'
it:
  months: gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
  weekdays: luned[iì] marted[iì] mercoled[iì] gioved[iì] venerd[iì] sabato domenica
  numbers: un[oa]? due tre quattro cinque sei sette otto nove dieci
  words:
    today: oggi|sta(mattina|sera|notte)
    yesterday: ieri
    tomorrow: domani
    day before yesterday: "l'altro ieri"
    day after tomorrow: dopodomani
    days: giorn[oi]
    week: settiman[ae]
    month: mes[ei]
    year: ann[oi]
    weekend: fine settimana|weekend
    last: scors[oa]
    next: prossim[oa]
    this: quest[oa]?
    ago: fa
    in: in|ad?|nel|[tf]ra
    since: dal?
    until: fino al?
    not: non
    always: sempre
    every: ogni|tutt[ei] (i|le)|(il|la)(?= (\w+d[iì]|sabato|domenica)\b)
    "": il|l[ao]?
ru:
  months: >-
    январ[ьяе] феврал[ьяе] март[ае]? апрел[ьяе] ма[йяе] июн[ьяе] июл[ьяе] август[ае]? сентябр[ьяе]
    октябр[ьяе] ноябр[ьяе] декабр[ьяе]
  weekdays: понедельника? вторника? сред[ауы] четверга? пятниц[ауы] суббот[ауы] воскресень[ея]
  numbers: один|одну дв[ае]|двух три четыре пять шесть семь восемь девять десять
  words:
    today: сегодня
    yesterday: вчера
    tomorrow: завтра
    day before yesterday: позавчера
    day after tomorrow: послезавтра
    days: день|дня|дней
    week: недел[яеиюь]
    month: месяц(а|е|ев)?
    year: год[ау]?|лет
    weekend: выходны[хе]
    last: 'прошл\w\w\w?'
    next: '(следующ|будущ)\w\w\w?'
    this: эт(ом|ой|от|у|их)
    ago: назад
    in: во?|через
    since: со?
    until: до
    not: не
    every: 'кажд\w\w'
    always: всегда
    "": на
zh:
  months: ""
  weekdays: >-
    (周|週|星期|礼拜)一 (周|週|星期|礼拜)二 (周|週|星期|礼拜)三 (周|週|星期|礼拜)四 (周|週|星期|礼拜)五
    (周|週|星期|礼拜)六 (周|週|星期|礼拜)[日天]
  numbers: ""
  words:
    today: 今[天晚早日]
    yesterday: 昨[天晚日]
    tomorrow: 明[天晚早日]
    day before yesterday: 前天
    day after tomorrow: "[后後]天"
    last year: 去年
    this year: 今年
    next year: 明年
    days: 天
    week: "[个個]?(周|週|星期|礼拜)"
    month: "[个個]?月"
    year: 年
    weekend: "[周週]末"
    last: "上(?=[个個]?([周週月]|星期|礼拜))"
    next: "下(?=[个個]?([周週月]|星期|礼拜))"
    this: "[这這本](?=[个個]?([周週月]|星期|礼拜))"
    ago: "[以之]?前"
    in>: "[以之]?[后後]"
    since: 自从|从|從
    until: 直到|一直到
    until>: 为止
    not: "[不没沒]"
    every: "每[个個]?"
ja:
  months: ""
  weekdays: 月曜日? 火曜日? 水曜日? 木曜日? 金曜日? 土曜日? 日曜日?
  numbers: ""
  words:
    today: 今[日朝夜晩]
    yesterday: 昨[日夜晩]|きのう
    tomorrow: 明日|あした
    day before yesterday: 一昨日|おととい
    day after tomorrow: 明後日|あさって
    last week: 先週
    this week: 今週
    next week: 来週
    last month: 先月
    this month: 今月
    next month: 来月
    last year: 去年|昨年
    this year: 今年
    next year: 来年
    days: 日
    week: 週間
    month: "[かヶカケ]月"
    year: 年
    weekend: 週末
    ago: 前
    in>: 後
    since>: から
    until>: まで(?!に)
    not: ない|ません
    every: 毎週?
    "": の
ko:
  months: ""
  weekdays: 월요일 화요일 수요일 목요일 금요일 토요일 일요일
  numbers: '한(?=.[주달]) 두(?=.[주달]) 세(?=.[주달]) 네(?=.[주달])'
  words:
    today: 오늘
    yesterday: 어제|어젯밤
    tomorrow: 내일
    day before yesterday: 그저께|그제
    day after tomorrow: 모레
    last year: 작년
    this year: 올해
    next year: 내년
    2 days: 이틀
    days: 일
    week: 주일?
    month: 달|개월
    year: 년
    weekend: 주말
    last: 지난|저번
    next: 다음
    this: 이번
    ago: 전
    in>: 후|뒤
    since>: 부터
    until>: 까지
    not: '안 |않'
    every: 매주
    always: 마다|항상
