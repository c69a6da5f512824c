"""Runs the little Structured Text that the sample program uses, by turning it into Python."""

import re
from copy import deepcopy
from types import SimpleNamespace

DECLARATION = re.compile(r"(\w+) : (?:ARRAY\[0\.\.(\d+)\] OF )?(\w+)(?: := (\d+))?;")
WORDS = {"AND": "and", "OR": "or", "NOT": "not", "MOD": "%", "TRUE": "True", "FALSE": "False"}
STATEMENTS = {
    r"IF (.*) THEN": (0, r"if \1:", 1),
    r"ELSIF (.*) THEN": (-1, r"elif \1:", 1),
    r"ELSE": (-1, "else:", 1),
    r"FOR (\w+) := 0 TO (\d+) DO": (0, r"for \1 in range(\2 + 1):", 1),
    r"END_(IF|FOR);": (-1, "", 0),
    r"(\S+) := (.*);": (0, r"\1 = deepcopy(\2)", 0),
}


def to_int(value):
    assert value == int(value)
    assert -32768 <= value <= 32767
    return int(value)


def dint_to_real(value):
    return float((value + 2**31) % 2**32 - 2**31)  # A PLC's sums wrap.


FUNCTIONS = {
    "deepcopy": deepcopy,
    "ABS": abs,
    "INT_TO_DINT": int,
    "INT_TO_REAL": float,
    "REAL_TO_DINT": round,
    "DINT_TO_INT": to_int,
    "DINT_TO_REAL": dint_to_real,
}


class FunctionBlock(SimpleNamespace):
    """Its attributes are the block's variables. Calling it runs one scan."""

    def __init__(self, source, name):
        text = re.sub(r"\(\*.*?\*\)", "", source, flags=re.S)
        types = dict(re.findall(r"TYPE (\w+) :(.*?)END_TYPE", text, re.S))
        block = re.search(rf"FUNCTION_BLOCK {name}(.*?)END_FUNCTION_BLOCK", text, re.S)[1]
        declarations, _, body = block.rpartition("END_VAR")
        super().__init__(**variables(declarations, types))
        self.code = compile("\n".join(python_lines(body)), name, "exec")

    def __call__(self, **inputs):
        assert inputs.keys() <= vars(self).keys()
        vars(self).update(inputs)
        known = set(vars(self))
        exec(self.code, dict(FUNCTIONS), vars(self))
        assert set(vars(self)) == known


def variables(declarations, types):
    def value(type_name, start):
        if type_name in types:
            return SimpleNamespace(**variables(types[type_name], types))
        return {"BOOL": bool, "INT": int, "DINT": int, "REAL": float}[type_name](int(start or 0))

    return {
        name: [value(type_name, start) for _ in range(int(last) + 1)]
        if last
        else value(type_name, start)
        for name, last, type_name, start in DECLARATION.findall(declarations)
    }


def python_lines(body):
    depth = 0
    for line in filter(None, map(str.strip, body.splitlines())):
        line = line.replace(" = ", " == ").replace("<>", "!=")
        line = re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), line)
        (pattern,) = (each for each in STATEMENTS if re.fullmatch(each, line))
        before, python, after = STATEMENTS[pattern]
        yield "    " * (depth + before) + re.fullmatch(pattern, line).expand(python)
        depth += before + after
    assert depth == 0
