"""The grammar of C2PO, the specification language of R2U2."""

import functools

import lark

KEYWORDS = frozenset(
    {"STRUCT", "ENUM", "INPUT", "DEFINE", "FTSPEC", "PTSPEC", "TAU", "true", "false", *"GFHOURSTM"}
    | {"foreach", "forsome", "forexactly", "foratleast", "foratmost"}
    | {"pow", "sqrt", "abs", "xor", "prev", "rate"}
)
Tree = lark.Tree[lark.Token]

# The binary operators, the loosest first. All group to the left.
_LEVELS = (
    '"->" | "→" | "<->" | "↔" | "xor"',
    '"||" | "∨"',
    '"&&" | "∧"',
    None,
    '"|"',
    '"^"',
    '"&"',
    '"==" | "!=" | "≠"',
    '"<" | ">" | "<=" | ">=" | "≤" | "≥"',
    '"<<" | ">>"',
    '"+" | "-"',
    '"*" | "/" | "%" | "pow" | "•" | "⋅" | "÷"',
)
_BINARY = "\n".join(
    f"?e{n}: e{n + 1} | e{n + 1} (o{n} e{n + 1})+ -> chain\n!o{n}: "
    + (symbols or '("U" | "R" | "S" | "T") interval')
    for n, symbols in enumerate(_LEVELS)
)
_GRAMMAR = rf"""
start: _section*
_section: "STRUCT" struct* | "ENUM" enum* | "INPUT" inputs* | "DEFINE" definition*
    | ("FTSPEC" | "PTSPEC") (formula | contract)*
struct: NAME ":" "{{" declaration* "}}" ";"
enum: NAME ":" "{{" member ("," member)* "}}" ";"
member: NAME [":" integer]
inputs: declaration
declaration: NAME ("," NAME)* ":" type ";"
type: NAME size*
size: "[" [WHOLE] "]"
definition: NAME ":=" e0 ";"
formula: [NAME ":"] e0 ";"
contract: [NAME ":"] e0 "=>" e0 ";"

{_BINARY}
?e{len(_LEVELS)}: postfix | prefix e{len(_LEVELS)} -> unary
!prefix: "!" | "¬" | "~" | "-" | ("G" | "F" | "H" | "O") interval
interval: "[" (WHOLE | MISSION) ["," (WHOLE | MISSION)] "]"
?postfix: atom | postfix "." NAME -> field | postfix "[" integer [".." integer] "]" -> element
?atom: NAME -> name | (WHOLE | DECIMAL) -> number | "(" e0 ")"
    | "{{" (e0 ("," e0)*)? "}}" -> set
    | NAME "(" (e0 ("," e0)*)? ")" -> call
    | quantifier "(" NAME ":" e0 ["," e0] ")" "(" e0 ")" -> aggregate
!quantifier: "foreach" | "forsome" | "forexactly" | "foratleast" | "foratmost"
!integer: "-"? WHOLE

MISSION: "M"
NAME: /[A-Za-z_][A-Za-z0-9_]*/
DECIMAL.2: /[0-9]{{0,400}}\.[0-9]{{1,400}}([eE][-+]?[0-9]{{1,3}})?/
WHOLE: /[0-9]{{1,19}}/
%ignore /--[^\n]*|\s+/
"""


@functools.cache
def parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer="basic")
