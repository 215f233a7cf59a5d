"""The changes that tests/mutants.py tries. Strings, f-strings and annotations are left alone."""

import ast
import copy
from collections import Counter

OPERATORS = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
    **{ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult},
    **{ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.LShift: ast.RShift, ast.RShift: ast.LShift},
    **{ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And},
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("any", "all"), ("low", "high"), ("WHITE", "BLACK")]
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
DELETED = (ast.Raise, ast.Expr, ast.AugAssign, ast.Break, ast.Continue)


def changed(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def replacements(node, parent):
    """What may stand in the place of `node`."""
    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                yield changed(node, ops=[*ops[:index], OPERATORS[type(op)](), *ops[index + 1 :]])
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield changed(node, op=OPERATORS[type(op)]())
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
            if value == 1:
                yield ast.Constant(0)
        case ast.Name(id=name, ctx=ast.Load()) if name in OPPOSITES:
            yield ast.Name(OPPOSITES[name])
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
    match node:  # a part is forgotten
        case ast.Call(func=ast.Name(id="abs"), args=[kept]) | ast.Call(func=ast.Attribute(value=kept, attr="masked")):
            yield kept
        case ast.BoolOp(values=values):
            for index in range(len(values)):
                yield changed(node, values=values[:index] + values[index + 1 :])
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            yield node.left
            yield node.right
    if node in [getattr(parent, "test", None), getattr(parent, "guard", None), *getattr(parent, "ifs", [])]:
        yield from (ast.Constant(value) for value in (True, False) if ast.unparse(node) != str(value))
    if isinstance(node, DELETED) or is_update(node):
        yield ast.Pass()


def is_update(node):
    """Whether it assigns to an entry, an attribute, or a name that it also reads. Deleting others is a NameError."""
    if not isinstance(node, ast.Assign):
        return False
    read = {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
    targets = node.targets[0].elts if isinstance(node.targets[0], ast.Tuple) else node.targets
    return any(not isinstance(target, ast.Name) or target.id in read for target in targets)


def is_spared(node, parent):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_annotation = node in (getattr(parent, "annotation", None), getattr(parent, "returns", None))
    is_alias = isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias"
    return is_docstring or is_annotation or is_alias or isinstance(node, ast.JoinedStr)


def places(parent, function=""):
    """Each node that may change, with its parent and the name of the function or class that it is in."""
    if isinstance(parent, ast.FunctionDef | ast.ClassDef):
        function = f"{function}.{parent.name}".lstrip(".")
    for node in ast.iter_child_nodes(parent):
        if not is_spared(node, parent):
            yield node, parent, function or "module"
            yield from places(node, function)


def described(node, new, parent):
    """`old -> new`, and what surrounds a bare name or number."""
    old = ast.unparse(node)
    if isinstance(node, ast.stmt) and isinstance(new, ast.Pass):
        return f"delete {old[:70]}"
    is_bare = isinstance(node, ast.Name | ast.Constant)
    is_short = isinstance(parent, ast.expr | ast.keyword | ast.Assign)
    context = f" in {ast.unparse(parent)[:70]}" if is_bare and is_short else ""
    return f"{old} -> {ast.unparse(new)}{context}"


def mutants(source):
    """For each mutant of `source`, which is bytes: its function, its change in words, and its source."""
    lines = source.splitlines(keepends=True)
    seen = Counter()
    for node, parent, function in places(ast.parse(source)):
        for new in replacements(node, parent):
            before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
            text = ast.unparse(new) if isinstance(new, ast.stmt) else f"({ast.unparse(new)})"
            change = described(node, new, parent)
            seen[function, change] += 1
            if seen[function, change] > 1:
                change += f" #{seen[function, change]}"
            yield function, change, before + text.encode() + after
