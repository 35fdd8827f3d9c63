"""An algorithm's generated source, loaded for each number type."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from platformdirs import user_cache_path

from regretcheck.core.compiler import loops, primitives
from regretcheck.core.compiler.emitting import Listing, Place, emitted
from regretcheck.core.compiler.jit import DIGEST, entry_point, inlined
from regretcheck.core.compiler.lowering import Lowered, lowered, may_be_unknown
from regretcheck.core.compiler.newton import newton_move
from regretcheck.core.games.domain import Projections
from regretcheck.proofs.algorithms.algorithm import Algorithm
from regretcheck.proofs.algorithms.equations import PLAY

# numba's cache needs a real source file, and cannot tell closures apart.
_ENTRIES = "".join(
    f"\n\ndef {loop}(*arguments):\n    return loops.{loop}({function}, *arguments)\n"
    for loop, function in [
        ("start_games", "start"),
        ("play_games", "update"),
        ("play_rows", "update"),
    ]
)
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Program:
    lowered: Lowered
    listing: Listing
    projections: Projections

    @cached_property
    def may_stop(self) -> bool:
        return any(may_be_unknown(store.value) for store in self.lowered.update)

    @cached_property
    def learnt(self) -> list[Place]:
        """The places whose numbers one round leaves to the next."""
        kept = self.listing.carried | {self.lowered.slots[PLAY]}
        return [
            (slot, age) for slot, age in self.listing.names if slot in kept and slot.kind != "given"
        ]

    def loop(self, name: str, in_floats: bool) -> Callable[..., Any]:
        """One of `loops`, with this algorithm in it."""
        with _lock:
            function = getattr(_module(self.listing.source, self.projections), name)
            return _compiled(function) if in_floats else function

    def __str__(self) -> str:
        """The source, under what its constants and scalars stand for."""
        names, constants = self.listing.names, self.listing.constants
        legend = [
            f"# {names[slot, 0]} = {term}" for slot, term in constants.items() if (slot, 0) in names
        ]
        legend += [
            f"# {names[slot, age]} is {slot.name}" + f", {age} back" * bool(age)
            for slot, age in self.listing.scalars
            if slot not in constants
        ]
        return "\n".join([*legend, "", self.listing.source]).strip()


@cache
def program_of(algorithm: Algorithm, projections: Projections) -> Program:
    stores = _lowered(algorithm)
    return Program(stores, emitted(stores, projections), projections)


_lowered, _compiled = cache(lowered), cache(entry_point)


@cache
def _module(source: str, projections: Projections) -> ModuleType:
    """Algorithms that differ only in their constants share one. What runs is `source` itself, and
    never the file, which is named by its digest and only tells numba where to keep its code.
    """
    kernels = [kernel.__name__ for kernel in projections if kernel]
    name = "_generated_" + hashlib.sha256(f"{DIGEST}{kernels}{source}".encode()).hexdigest()[:20]
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("regretcheck"))
    path = folder / f"{name}.py"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(source + _ENTRIES)
    sys.modules[name] = module = ModuleType(name)
    vars(module).update({it: value for it, value in vars(primitives).items() if it[0] != "_"})
    vars(module).update(project=projections.weighted, project_in_matrix=projections.in_matrix)
    vars(module).update(loops=loops, newton_move=newton_move)
    exec(compile(source + _ENTRIES, path, "exec"), vars(module))
    inlined(module.start)
    inlined(module.update)
    return module
