"""The changes that tests/mutants.py tries.

Left alone are docstrings, annotations, assertions, the wording inside a `raise`, and the keywords `frozen`, `repr` and
`strict`. Any other text is changed, and so is every expression inside an f-string.
"""

import ast
import copy
from collections import Counter
from contextlib import contextmanager

OPERATORS = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
    **{ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult},
    **{ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.LShift: ast.RShift, ast.RShift: ast.LShift},
    **{ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And},
    ast.MatMult: ast.Mult,
}
PAIRS = [
    *[("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("any", "all")],
    *[("low", "high"), ("lower", "upper"), ("WHITE", "BLACK")],
]
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
DELETED = (ast.Raise, ast.Expr, ast.AugAssign, ast.Break, ast.Continue)


def changed(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def replacements(node, parent, is_in_error):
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
        case ast.Constant(value=str()) | ast.FormattedValue() if not is_in_error:
            yield ast.Constant("?")
        case ast.Name(id=name, ctx=ast.Load()) if name in OPPOSITES:
            yield changed(node, id=OPPOSITES[name])
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
    match node:  # a part is forgotten
        case ast.Call(func=ast.Name(id="abs"), args=[kept]) | ast.Call(func=ast.Attribute(value=kept, attr="masked")):
            yield kept
        case ast.BoolOp(values=values):
            for index in range(len(values)):
                rest = values[:index] + values[index + 1 :]
                yield changed(node, values=rest) if len(rest) > 1 else rest[0]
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
    """Docstrings, and what only guards against a programmer's slip."""
    match node:
        case ast.Assert() | ast.keyword(arg="frozen" | "repr" | "strict"):
            return True
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(annotation=ast.Name(id="TypeAlias")):
            return True
        case ast.Call(func=ast.Name(id="TypeVar")) | ast.ClassDef(bases=[ast.Name(id="Protocol")]):
            return True
    return node in (getattr(parent, "annotation", None), getattr(parent, "returns", None))


def places(parent, scope="", is_in_error=False):
    """Each node that may change, its parent, the function or class that it is in, and whether it is in a `raise`."""
    if isinstance(parent, ast.FunctionDef | ast.ClassDef):
        scope = f"{scope}.{parent.name}".lstrip(".")
    is_in_error |= isinstance(parent, ast.Raise)
    for node in list(ast.iter_child_nodes(parent)):
        if not is_spared(node, parent):
            yield node, parent, scope or "module", is_in_error
            yield from places(node, scope, is_in_error)


def described(node, new, parent):
    """`old -> new`, and what surrounds a bare name or number."""
    old = ast.unparse(node)
    if isinstance(node, ast.stmt) and isinstance(new, ast.Pass):
        return f"delete {old[:70]}"
    is_bare = isinstance(node, ast.Name | ast.Constant)
    is_short = isinstance(parent, ast.expr | ast.keyword | ast.Assign)
    context = f" in {ast.unparse(parent)[:70]}" if is_bare and is_short else ""
    return f"{old} -> {ast.unparse(new)}{context}"


@contextmanager
def replaced(parent, node, new):
    ast.copy_location(new, node)
    original = dict(vars(parent))
    for field, value in original.items():
        if isinstance(value, list):
            setattr(parent, field, [new if entry is node else entry for entry in value])
        elif value is node:
            setattr(parent, field, new)
    yield
    vars(parent).update(original)


def mutants(path):
    """For each mutant of a file: its function or class, its change in words, and its compiled module."""
    tree = ast.parse(path.read_bytes())
    seen = Counter()
    for node, parent, scope, is_in_error in places(tree):
        for new in list(replacements(node, parent, is_in_error)):
            change = described(node, new, parent)
            seen[scope, change] += 1
            if seen[scope, change] > 1:
                change += f" #{seen[scope, change]}"
            with replaced(parent, node, copy.copy(new)):
                code = compile(tree, str(path), "exec", dont_inherit=True)
            yield scope, change, code
