from msgspec.structs import replace

from vmem import Selection
from vmem.model.bundle import Export
from vmem.model.plan import Review
from vmem.sync.formats.exports import JsonSerializer


def exported(engine, name="out.json", *scopes):
    path = engine.config.paths.data.parent / f"{engine.config.paths.data.name}-{name}"
    engine.exchange.export(path, scopes, overwrite=True)
    return path


def rewritten(path, change):
    """Rewrite an export, well formed, with its revisions passed through `change`."""
    bundle = JsonSerializer().read(path)
    JsonSerializer().write(
        Export(replace(bundle, revisions=change(bundle.revisions)), ()), path, overwrite=True
    )
    return path


def take(engine, path, review=None, **options):
    return engine.exchange.apply(engine.exchange.plan(path, **options), review or Review())


def send(source, target, name="out.json"):
    return take(target, exported(source, name))


def state(engine):
    """All that a person can see of the memories and of the edits that wait."""
    found = [m for which in ("live", "forgotten") for m in engine.catalog.list(Selection(state=which))]
    conflicts = engine.conflicts.list(kinds=("edit",))
    return {m.id: m for m in found}, {c.id: replace(c, advice="") for c in conflicts}
