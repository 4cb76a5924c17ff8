"""Names and ids for new scopes."""

from collections.abc import Mapping
from itertools import chain, count
from pathlib import PurePath

from vmem.errors import InvalidInputError
from vmem.model.ids import digest
from vmem.model.scope import GLOBAL, Scope
from vmem.ports.storage import VectorBackend
from vmem.text.cleaning import clean
from vmem.text.secrets import redact

NAME = "name:"
MAX_NAME_LENGTH = 600


def checked_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidInputError("A scope's name can be at most {most} characters.", most=MAX_NAME_LENGTH)
    if not (tidy := _tidy(name)):
        raise InvalidInputError("A scope's name cannot be empty.")
    return GLOBAL if tidy.lower() == GLOBAL else tidy


def free_name(path: PurePath, scopes: Mapping[str, Scope]) -> str:
    """Return the folder's name, made longer if another scope answers to it."""
    taken = {scope.name for scope in scopes.values()}
    taken |= {
        key.removeprefix(NAME) for scope in scopes.values() for key in scope.keys if key.startswith(NAME)
    }
    base = _tidy(path.name) or "root"
    with_parent = _tidy(f"{path.parent.name}/{base}")
    candidates = chain((base, with_parent), (f"{with_parent}-{number}" for number in count(2)))
    return next(name for name in candidates if name not in taken and name.lower() != GLOBAL)


def id_from(seed: str) -> str:
    return digest("scope", seed)


def free_id(backend: VectorBackend, seed: str) -> str:
    """Return the same id on every machine for the same seed, passing over any that a record has."""
    scope_id = id_from(seed)
    while backend.revisions.of_records([scope_id]):
        scope_id = id_from(scope_id)
    return scope_id


def _tidy(name: str) -> str:
    return " ".join(redact(clean(name)).split())
