"""Messages that a class surely lacks: habits from other languages, and other classes' messages.

Neither Beamtalk 0.4.0 nor the source of November 2026 has them. Each maps to the right spelling,
or to None where there is none. The table of signatures overrules this list.
"""

_Slips = dict[str, str | None]


def _slips(lacking: str, spellings: str = "") -> _Slips:
    """`spellings` holds pairs, as in `wrong>right`."""
    pairs = (pair.split(">") for pair in spellings.split())
    return {**dict.fromkeys(lacking.split()), **dict(pairs)}


_ARITHMETIC = "+ - * / % div: abs negated rounded floor truncated"
_KEYED = "at:ifAbsent: includesKey: removeKey: merge: keys values"
_TEXTUAL = "trim uppercase lowercase splitOn: split: startsWith: endsWith: replaceAll:with:"
_SIZED = "size isEmpty isNotEmpty at: at:put: first last collect: select: reject: do: includes: ++"
_CONDITIONAL = "ifTrue: ifFalse: ifTrue:ifFalse: not and: or:"
_UNWRAPPING = "unwrap valueOr: ifOk:ifError:"
_NOT_A_COLLECTION = f"{_SIZED} {_KEYED} {_TEXTUAL}"

_PRINTING = "toString>asString to_s>asString"
_COLLECTION = f"{_PRINTING} map:>collect: filter:>select: each:>do: contains:>includes: count>size"
_NUMBER = f"{_PRINTING} round>rounded ceil>ceiling truncate>truncated negate>negated"

SLIPS: dict[str, _Slips] = {
    "Integer": _slips(
        f"{_NOT_A_COLLECTION} {_UNWRAPPING} asInteger asNumber asSymbol asTimestamp asSeconds",
        f"{_NUMBER} mod:>% rem:>% quo:>div: even>isEven odd>isOdd toFloat>asFloat",
    ),
    "Float": _slips(
        f"{_NOT_A_COLLECTION} {_UNWRAPPING} asFloat asNumber div: isEven isOdd",
        f"{_NUMBER} toInteger>asInteger",
    ),
    "String": _slips(
        f"{_ARITHMETIC} {_KEYED} {_UNWRAPPING} at:put: copyFrom:to: asTimestamp",
        f"{_PRINTING} +>++ asSymbol>asAtom asNumber>asInteger toInteger>asInteger "
        "asUppercase>uppercase asLowercase>lowercase toUpperCase>uppercase toLowerCase>lowercase "
        "upcase>uppercase downcase>lowercase capitalized>capitalize strip>trim trimmed>trim "
        "trimBoth>trim trimSeparators>trim contains:>includesSubstring: beginsWith:>startsWith: "
        "copyReplaceAll:with:>replaceAll:with: replace:with:>replaceAll:with: notEmpty>isNotEmpty "
        "substrings>words substrings:>splitOn: tokenize:>splitOn: first:>take:",
    ),
    "Symbol": _slips(f"{_ARITHMETIC} {_TEXTUAL} {_KEYED} ++ asSymbol asInteger", _PRINTING),
    "Boolean": _slips(f"{_ARITHMETIC} {_NOT_A_COLLECTION} asInteger", _PRINTING),
    "List": _slips(
        f"{_ARITHMETIC} {_TEXTUAL} {_UNWRAPPING} includesKey: removeKey: merge: keys at:put:",
        f"{_COLLECTION} +>++ length>size reverse>reversed sorted>sort uniq>unique "
        "addLast:>add: append:>add: push:>add: copyWith:>add: addAll:>++ notEmpty>isNotEmpty "
        "first:>take: allButFirst>rest copyFrom:to:>from:to: asOrderedCollection>asList "
        "asSortedCollection>sort flatCollect:>flatMap: doWithIndex:>eachWithIndex:",
    ),
    "Array": _slips("includesKey: removeKey: keys", f"{_COLLECTION} length>size"),
    "Set": _slips(
        "at: at:put: first last includesKey: removeKey: keys",
        f"{_COLLECTION} ++>union: +>union: ->difference: length>size",
    ),
    "Dictionary": _slips(
        f"{_ARITHMETIC} {_TEXTUAL} {_UNWRAPPING} first last",
        f"{_COLLECTION} ++>merge: +>merge: length>size get:>at: put:value:>at:put: "
        "hasKey:>includesKey: containsKey:>includesKey: remove:>removeKey: delete:>removeKey:",
    ),
    "DateTime": _slips(
        "addHours: addMinutes: * / asInteger asSeconds asMilliseconds size unwrap valueOr:",
        f"{_PRINTING} +>addDuration: timestamp>asTimestamp asUnixTime>asTimestamp "
        "plusDays:>addDays: dayOfMonth>day "
        "asUTC>toUtc",
    ),
    "Duration": _slips(
        "/ div: asInteger asTimestamp size unwrap valueOr:",
        f"{_PRINTING} seconds>asSeconds minutes>asMinutes hours>asHours "
        "milliseconds>asMilliseconds totalSeconds>asSeconds asMillis>asMilliseconds",
    ),
    "Result": _slips(
        f"{_ARITHMETIC} {_NOT_A_COLLECTION} {_CONDITIONAL} asInteger asTimestamp asHex year",
        "isSuccess>ok isFailure>isError isErr>isError unwrapOr:>valueOr: orElse:>valueOr: "
        "flatMap:>andThen:",
    ),
    "Logger-class": _slips("", "warning:>warn: warning:metadata:>warn:metadata: log:>info:"),
    "Json-class": _slips(
        "", "encode:>generate: stringify:>generate: decode:>parse: fromString:>parse:"
    ),
    "DateTime-class": _slips(
        "", "today>now parse:>fromString: fromUnixTime:>fromTimestamp: fromSeconds:>fromTimestamp:"
    ),
    "Duration-class": _slips("weeks:", "millis:>milliseconds: fromSeconds:>seconds:"),
    "Result-class": _slips("", "success:>ok: failure:>error: err:>error:"),
    "Uuid-class": _slips("", "generate>v4 random>v4 parse:>fromString:"),
}
