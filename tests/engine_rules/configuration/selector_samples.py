"""The live tests put the same selectors to ActiveMQ's own parser."""

USABLE = (
    "urgent",
    "colour = 'it''s red' and (weight >= 2.5e-1 OR NOT fragile)",
    "JMSPriority BETWEEN 1 AND 2 + 3 AND region NOT IN ('a', 'b')",
    "name NOT LIKE 'a\\_%' ESCAPE '\\' or -size % 2 <> 0x1F",
    "owner IS NOT NULL AND sent < 1700000000000L AND done = FALSE",
    "XPATH '//order[count(item) > 1]/text()'",
)
INVALID = (
    "a =",
    "a == 1",
    'a = "b"',
    "a = 'b",
    "1 + 1",
    "a > 'b'",
    "a = NULL",
    "a IN (1)",
    "'a' IN ('a')",
    "a LIKE 'b' ESCAPE 'cd'",
    "a = 09",
    "a b",
    "(a",
    "a NOT b",
)
NOT_OFFERED = (
    "XPATH 'document(\"a\")'",
    "XPATH 'system-property(\"a\")'",
    "XQUERY 'a'",
    "REGEX('a', b)",
    "(" * 500 + "a" + ")" * 500,
)
