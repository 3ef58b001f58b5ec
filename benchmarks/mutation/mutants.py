"""Small wrong versions of a module, most of them with one condition or one check left out."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_NAMES = {
    "any": "all",
    "all": "any",
    "min": "max",
    "max": "min",
    "fullmatch": "match",
    "search": "match",
    "before": "after",
    "after": "before",
    "old": "new",
    "new": "old",
    "HOLD": "MERGE",
    "FAIL": "PASS",
    "ERROR": "PASS",
    "old_mode": "new_mode",
    "new_mode": "old_mode",
    "added": "removed",
    "removed": "added",
}
_WORDING = ("Finding", "excerpt", "DoesNotApply")
"""What these are given is only shown. No decision depends on it."""


@dataclass(frozen=True)
class Mutant:
    path: Path
    statement: ast.stmt
    """The mutated function, class or assignment."""
    lines: range
    name: str


def mutants_of(path: Path) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    for statement in ast.parse(path.read_text()).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            where = statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign) and not _is_wording(statement):
            where = ast.unparse(statement).split()[0].rstrip(":")
        else:
            continue
        for node in _nodes(statement):
            for new, what in _variants(node):
                mutated = copy.deepcopy(statement, {id(node): ast.copy_location(new, node)})
                lines = range(node.lineno, (node.end_lineno or node.lineno) + 1)
                name = f"{path.stem}.{where}: {what}"
                seen[name] += 1
                name += f" #{seen[name]}" if seen[name] > 1 else ""
                yield Mutant(path, ast.fix_missing_locations(mutated), lines, name)


def _nodes(parent: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if not isinstance(node, ast.AST) or field in ("annotation", "returns", "targets"):
                continue
            if field in ("decorator_list", "target", "pattern") or _is_wording(node):
                continue
            if isinstance(node, ast.expr | ast.stmt):
                yield node
            yield from _nodes(node)


def _is_wording(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id=name)):
            return name in _WORDING
        case ast.Assign(targets=[ast.Name(id="message" | "__all__")]):
            return True
        case ast.Expr(value=ast.Constant()):
            return True
    return False


def _variants(node: ast.expr | ast.stmt) -> Iterator[tuple[ast.AST, str]]:
    def changed(**fields: object) -> ast.AST:
        new = copy.copy(node)
        vars(new).update(fields)
        return new

    def without(field: str) -> Iterator[tuple[ast.AST, str]]:
        parts = getattr(node, field)
        for at, part in enumerate(parts):
            rest = [*parts[:at], *parts[at + 1 :]]
            is_bare = isinstance(node, ast.BoolOp) and len(rest) == 1
            yield rest[0] if is_bare else changed(**{field: rest}), f"without {_short(part)}"

    match node:
        case ast.BoolOp(op=op):
            yield from without("values")
            other = ast.Or() if isinstance(op, ast.And) else ast.And()
            yield changed(op=other), f"and/or in {_short(node)}"
        case ast.Tuple() | ast.List() | ast.Set():
            yield from without("elts")
        case ast.If(test=test) | ast.IfExp(test=test):
            for value in (True, False):
                yield changed(test=ast.Constant(value)), f"{value} for {_short(test)}"
        case ast.GeneratorExp() | ast.ListComp() | ast.SetComp() | ast.DictComp():
            for at, loop in enumerate(node.generators):
                for test in loop.ifs:
                    for value in (True, False):
                        loops = copy.deepcopy(node.generators, {id(test): ast.Constant(value)})
                        yield changed(generators=loops), f"{value} for {_short(test)} ({at})"
        case ast.Compare(ops=ops):
            for at, old in enumerate(ops):
                for op_type in _COMPARISONS[type(old)]:
                    new = changed(ops=[*ops[:at], op_type(), *ops[at + 1 :]])
                    yield new, f"{_short(new)} for {_short(node)}"
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            yield operand, f"no `not` before {_short(operand)}"
        case ast.BinOp(left=left, right=right):
            for kept in (left, right):
                yield kept, f"only {_short(kept)} of {_short(node)}"
        case ast.Constant(value=bool() as value):
            yield ast.Constant(not value), f"{not value} for {value}"
        case ast.Constant(value=int() as value):
            yield ast.Constant(value + 1), f"{value + 1} for {value}"
        case ast.Name(id=name) if name in _NAMES:
            yield changed(id=_NAMES[name]), f"{_NAMES[name]} for {name}"
        case ast.Attribute(attr=name) if name in _NAMES:
            yield changed(attr=_NAMES[name]), f"{_NAMES[name]} in {_short(node)}"
        case ast.Expr() | ast.AugAssign() | ast.Continue() | ast.Break():
            yield ast.Pass(), f"without {_short(node)}"
        case ast.Return(value=ast.expr()):
            yield changed(value=ast.Constant("")), f"nothing for {_short(node)}"


def _short(node: ast.AST) -> str:
    return f"`{ast.unparse(node)[:48]}`"
