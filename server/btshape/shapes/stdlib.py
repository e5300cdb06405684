"""Facts about the standard library: its hierarchy, its aliases and the fields that bases add."""

_SUBCLASSES = {
    "ProtoObject": "Object",
    "Object": "Actor Announcer AtomicCounter Behaviour Block DynamicSupervisor Ets Exception "
    "FileHandle Pid Port Reference Stream Subscription Supervisor Symbol Timer Nil Value",
    "Actor": "Server Subprocess TimeoutProxy",
    "Value": "Announcement Boolean Collection DateTime Duration Number Queue Random Regex Result "
    "RetryPolicy SupervisionSpec TestCase Uuid",
    "Collection": "Array Bag Binary Dictionary Interval List Set Tuple",
    "Binary": "String",
    "Boolean": "False True",
    "Number": "Float Integer",
    "Integer": "Character",
    "Behaviour": "Class",
    "Class": "Metaclass",
    "Exception": "Error",
    "Error": "BEAMError InstantiationError RuntimeError TypeError",
    "BEAMError": "ExitError ThrowError",
}
SUPERCLASS: dict[str, str | None] = {
    "ProtoObject": None,
    **{name: parent for parent, names in _SUBCLASSES.items() for name in names.split()},
}

ALIASES = {
    "Timeout": "Integer | #infinity",
    "JsonValue": "Nil | Boolean | Integer | Float | String | List | Dictionary",
    "RestartStrategy": "#permanent | #transient | #temporary",
    "SupervisionStrategy": "#oneForOne | #oneForAll | #restForOne",
    "LogFormat": "#text | #json",
    "LogLevel": "#emergency | #alert | #critical | #error | #warning | #notice | #info | #debug",
    "EtsTableType": "#set | #orderedSet | #bag | #duplicateBag",
}

_TYPE_WORDS = frozenset({"Dynamic", "Never", "Self", "nil"})

# The unary messages that every object understands.
OBJECT_SELECTORS = frozenset(
    "class hash inspect yourself printString displayString isNil notNil fieldNames".split()
)

# Name, type and default.
FIELDS = {
    "Bag": [("counts", "Dictionary(E, Integer)", "#{}")],
    "Interval": [("from", "Integer", "0"), ("to", "Integer", "0"), ("step", "Integer", "1")],
    "TimeoutProxy": [("target", "Actor | Nil", "nil"), ("timeoutMs", "Timeout", "5000")],
    "RetryPolicy": [
        ("initialInterval", "Integer", "1000"),
        ("backoffCoefficient", "Float", "2.0"),
        ("maximumInterval", "Integer | Nil", "nil"),
        ("maximumAttempts", "Integer | Nil", "nil"),
        ("jitter", "Boolean", "false"),
        ("nonRetryableErrors", "List(String)", "#()"),
    ],
    "SupervisionSpec": [
        ("id", "Symbol | Nil", "nil"),
        ("actorClass", "Actor class | Nil", "nil"),
        ("restart", "RestartStrategy", "#temporary"),
        ("args", "Object | Nil", "nil"),
        ("shutdown", "Integer | Nil", "nil"),
        ("classMethod", "Symbol | Nil", "nil"),
        ("name", "Symbol | Nil", "nil"),
    ],
}


def lineage(name: str) -> list[str]:
    """The class and its ancestors; only the name itself for a class that is not listed."""
    names = [name]
    while parent := SUPERCLASS.get(names[-1]):
        names.append(parent)
    return names


def is_standard(name: str) -> bool:
    """Whether the name needs no declaration in the project: one letter is a type parameter."""
    return name in SUPERCLASS or name in ALIASES or name in _TYPE_WORDS or len(name) == 1
