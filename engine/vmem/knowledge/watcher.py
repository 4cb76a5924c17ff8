import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from vmem.errors import InvalidInputError

_FIRST_LOOK_MILLISECONDS = 200
_LOOK_ANYWAY_EVERY = 300


def changes_in(roots: Sequence[Path], stop: threading.Event) -> Iterator[None]:
    """Yield when the watch has begun, after each change, and every minute for mounts that tell of none."""
    import watchfiles

    # Editors replace a file when they save it, so a file is watched through its folder.
    if not (folders := {root if root.is_dir() else root.parent for root in roots if root.exists()}):
        raise InvalidInputError("{path} does not exist.", path=roots[0])

    def concerns_us(_change: object, path: str) -> bool:
        inside = (Path(path).relative_to(root) for root in roots if Path(path).is_relative_to(root))
        return any(not any(part.startswith(".") for part in each.parts[:-1]) for each in inside)

    ticks = watchfiles.watch(
        *folders,
        watch_filter=concerns_us,
        stop_event=stop,
        rust_timeout=_FIRST_LOOK_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for tick, changes in enumerate(ticks):
        if changes or tick % _LOOK_ANYWAY_EVERY == 0:
            yield
