"""The rotating log file. It holds ids and errors, never the text of a memory or a prompt."""

import logging
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from vmem.config.paths import Paths
from vmem.files import make_private_folder, open_private, write_private
from vmem.spool import set_aside
from vmem.text.display import visible
from vmem.text.purged import PurgedTexts
from vmem.text.secrets import redact

MAX_BYTES = 1_000_000
OLD_FILES_KEPT = 3


class _LogFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        make_private_folder(Path(self.baseFilename).parent)
        return open(self.baseFilename, "a", encoding="utf-8", opener=open_private)

    def format(self, record: logging.LogRecord) -> str:
        return visible(redact(super().format(record)))

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        # Several processes share the file: one that held it open would write into a rotated copy.
        if self.stream:
            self.stream.close()
            self.stream = None

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written must not spill into a terminal UI or a protocol stream."""


def start_logging(paths: Paths, level: str) -> None:
    """Send this process's vmem log to the store that was opened last."""
    logger = logging.getLogger("vmem")
    for earlier in [handler for handler in logger.handlers if isinstance(handler, _LogFile)]:
        logger.removeHandler(earlier)
        earlier.close()
    handler = _LogFile(paths.log_file, maxBytes=MAX_BYTES, backupCount=OLD_FILES_KEPT, delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    handler.setLevel(level.upper())
    logger.addHandler(handler)
    logger.setLevel(min(handler.level, logging.WARNING))


def strike_from_logs(paths: Paths, store_folder: Path, purged: PurgedTexts) -> None:
    """Take purged text out of the log, the problems and the spool, where an error may repeat it."""
    files = [*paths.logs.glob(f"{paths.log_file.name}*"), *paths.logs.glob("problems/*.json")]
    files += [*store_folder.glob("spool/sessions/*.json"), *set_aside(store_folder)]
    for path in files if purged else []:
        with suppress(FileNotFoundError):
            text = path.read_text("utf-8", "replace")
            if (struck := purged.strike(text)) != text:
                write_private(path, struck.encode())
