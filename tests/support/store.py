from vmem import Selection


def texts(found):
    """The texts of hits or memories."""
    return [getattr(item, "memory", item).text for item in found]


def live_texts(engine, scope=None):
    return sorted(texts(engine.catalog.list(Selection(scope and (engine.scopes.find(scope).id,)))))


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
