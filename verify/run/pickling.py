"""Pickling that keeps a SymPy expression exactly as it is.

SymPy's own pickling calls each node's constructor again, which evaluates: x/x would arrive as 1, and
9**9**9**9 would never arrive. Here a node of any class is allocated directly and given its attributes.

The caller's own modules travel by value. Imported again in a worker, one might not be found, and it would
lack what the program has since assigned to its globals.
"""

import io
import pickle
import sys
import threading
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle
import sympy as sp
from sympy.core.assumptions import StdFactKB
from sympy.core.function import UndefinedFunction
from sympy.core.singleton import Singleton

# A hash differs from process to process, and assumptions are deduced again.
_NOT_COPIED = {"_mhash", "_assumptions", "__dict__", "__weakref__"}
_DECLARES_ASSUMPTIONS = (sp.Symbol, sp.IndexedBase, sp.Indexed)
_LIBRARIES = {"derivata", "sympy", "mpmath", "flint", "numpy", "scipy", "numba", *sys.stdlib_module_names}
_registry_lock = threading.RLock()  # cloudpickle keeps one list of the modules that go by value.


class Deferred:
    """The function named "module:function", whose module only a worker has to import."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return resolve_name(self._name)(*arguments, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (self._name,)


def dumps(thing: Any) -> bytes:
    """`thing` for `pickle.loads`. It may hold closures and unevaluated expressions."""
    stream = io.BytesIO()
    with _registry_lock:
        registered = cloudpickle.list_registry_pickle_by_value()
        try:
            _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(thing)
        finally:
            for name in cloudpickle.list_registry_pickle_by_value() - registered:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, UndefinedFunction):
            return NotImplemented  # SymPy knows how to make such a class again.
        if isinstance(thing, ModuleType | FunctionType | type):
            module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
            if module is not None and _is_callers_own(module):
                cloudpickle.register_pickle_by_value(module)
        if not isinstance(thing, sp.Basic):
            return super().reducer_override(thing)
        cls: Any = type(thing)
        if isinstance(cls, Singleton) or cls in (sp.Integer, sp.Rational, sp.Poly, sp.PurePoly):
            return NotImplemented
        attributes = {name: getattr(thing, name) for name in _slots(cls) if hasattr(thing, name)}
        attributes |= getattr(thing, "__dict__", {})
        if not isinstance(thing, _DECLARES_ASSUMPTIONS):
            return _allocate, (cls, attributes, None)
        # SymPy adds this default to what was declared, and tells bases apart by it.
        declared = {"commutative": thing.is_commutative, **thing._assumptions.generator}
        return _allocate, (cls, attributes, declared)


@cache
def _is_callers_own(module: ModuleType) -> bool:
    if module.__name__.partition(".")[0] in _LIBRARIES or sys.modules.get(module.__name__) is not module:
        return False
    file = Path(getattr(module, "__file__", None) or "")
    return file.suffix == ".py" and not {"site-packages", "dist-packages"} & set(file.parts)


@cache
def _slots(cls: type) -> tuple[str, ...]:
    """The slots that an instance can fill. A subclass may hide one behind a constant or a property."""
    names = {name for base in cls.__mro__ for name in vars(base).get("__slots__", ())} - _NOT_COPIED
    return tuple(sorted(name for name in names if type(getattr(cls, name)) is type(sp.Basic._args)))


def _allocate(cls: Any, attributes: dict[str, Any], assumptions: dict[str, bool] | None) -> sp.Basic:
    made: Any = object.__new__(cls)
    made._mhash = None
    made._assumptions = cls.default_assumptions if assumptions is None else StdFactKB(assumptions)
    slots = _slots(cls)
    for name, value in attributes.items():
        if name in slots:
            setattr(made, name, value)
        elif name not in _NOT_COPIED:
            vars(made)[name] = value
    return made
