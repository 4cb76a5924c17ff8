"""An export as Markdown pages, in a folder or one file, for people to edit and import back."""

from pathlib import Path
from typing import Literal

from vmem.errors import InvalidInputError
from vmem.files import failures_named, is_markdown, markdown_files
from vmem.model.bundle import Export, Notes
from vmem.sync.formats.markdown_reader import INDEX, check_index, is_index, is_page, read_pages
from vmem.sync.formats.markdown_writer import write_file, write_folder


class MarkdownSerializer:
    suffix = ""
    carries: Literal["memories"] = "memories"

    def write(self, export: Export, path: Path, *, overwrite: bool) -> None:
        write = write_file if is_markdown(path) and not path.is_dir() else write_folder
        write(export.memories, path, overwrite=overwrite)

    def recognises(self, path: Path) -> bool:
        """Accept the whole folder, its index, one scope's folder, or one page."""
        if is_index(path) or is_page(path) or is_index(path / INDEX):
            return True
        try:
            return any(is_markdown(entry) and is_page(entry) for entry in path.iterdir())
        except OSError:
            return False

    def read(self, path: Path) -> Notes:
        if not self.recognises(path):
            raise InvalidInputError("{path} is not a vmem Markdown export.", path=path)
        if is_page(path):
            return read_pages(path.parent, [path])
        index = path if is_index(path) else path / INDEX
        with failures_named(path, "read"):
            if is_index(index):
                check_index(index)
            return read_pages(
                index.parent, (file for file in markdown_files(index.parent) if not is_index(file))
            )
