"""The doctor: it checks the config, the store, the model and all else, and says how to mend each."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct

from vmem.config.layers import Config
from vmem.errors import Message, ProviderError, VmemError
from vmem.journal.reindex import is_current
from vmem.model.health import Check
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import DOWNLOAD, Embeddings
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses


class Doctor(Struct, frozen=True):
    config: Config
    backend: VectorBackend
    embeddings: Embeddings
    scopes: Scopes
    pauses: Pauses
    problems: Problems
    more: Mapping[str, Callable[[], Iterable[Check]]]

    def checks(self) -> list[Check]:
        """Run every check. It reads the whole database and runs the model, so it can take seconds."""
        examinations: dict[str, Callable[[], Iterable[Check]]] = {
            "Config": self._check_config,
            "Database": self.backend.checks,
            "Indexes": self._check_indexes,
            "Model": self._check_model,
            "Vectors": self._check_vectors,
            "Scope": self._check_scope,
            "Pauses": self._check_pauses,
            **self.more,
            "Problems": lambda: problem_checks(self.problems),
        }
        checks: list[Check] = []
        for name, examine in examinations.items():
            try:
                checks += examine()
            except VmemError as error:
                if not any(check.mend == str(error) for check in checks):
                    checks.append(failed(name, error))
        return checks

    def _check_config(self) -> Iterator[Check]:
        for warning in self.config.warnings:
            yield Check("Config", "yellow", warning, "Remove or correct that setting.")
        if not self.config.warnings:
            detail = Message("Valid, with the {profile} profile.", profile=self.config.settings.profile)
            yield Check("Config", "green", detail)

    def _check_indexes(self) -> Iterator[Check]:
        if not is_current(self.backend):
            detail = "An older vmem made some of them, so rules and triggers may be missed."
            yield Check("Indexes", "yellow", detail, "Run `vmem maintain`.")

    def _check_model(self) -> Iterator[Check]:
        if not self.embeddings.model:
            yield Check("Model", "green", "Turned off in the config, so only keywords are searched.")
        elif not self.embeddings.is_installed():
            yield Check(
                "Model", "yellow", "Not installed, so only keywords are searched.", "Run `vmem maintain`."
            )
        else:
            self.problems.clear(DOWNLOAD)
            try:
                self.embeddings.check()
            except ProviderError as error:
                yield Check("Model", "red", "It does not run, so only keywords are searched.", error.message)
            else:
                yield Check("Model", "green", Message("{model} answers.", model=self.embeddings.model))

    def _check_vectors(self) -> Iterator[Check]:
        missing, model = self.embeddings.count_missing(), self.embeddings.model
        if model and self.embeddings.is_installed() and not self.embeddings.calibration(model):
            detail = "This model's cosines are not calibrated, so keywords decide what is injected."
            yield Check("Calibration", "yellow", detail, "Run `vmem calibrate`.")
        if former := self.embeddings.former_model:
            detail = Message(
                "The model has changed from {model}. Memories still to embed: {count:,}.",
                model=former,
                count=missing,
            )
            yield Check("Vectors", "yellow", detail, "Run `vmem reembed`.")
        elif missing:
            detail = Message("Memories that can be found only by keyword so far: {count:,}.", count=missing)
            yield Check("Vectors", "yellow", detail, "Run `vmem maintain`, or leave vmem-tui open.")
        elif self.embeddings.model:
            yield Check("Vectors", "green", "Every memory can be found by meaning.")

    def _check_scope(self) -> Iterator[Check]:
        scope = self.scopes.find()
        related = [other.name for other in self.scopes.related_to(scope)]
        detail = Message('This folder uses "{name}".', name=scope.name)
        if related:
            template = (
                'This folder uses "{name}". It starts from the same commit as "{other}"; '
                "if they are one project, merge them."
            )
            detail = Message(template, name=scope.name, other=related[0])
        yield Check("Scope", "green", detail)
        yield from self.scopes.checks()

    def _check_pauses(self) -> Iterator[Check]:
        for pause in self.pauses.in_force(self.scopes.find().id):
            options = f"--{pause.activity}" + (" --here" if pause.level == "scope" else "")
            fix = Message("Run `vmem resume {options}`.", options=options)
            yield Check("Paused", "yellow", pause.sentence, fix)


def failed(name: str, error: VmemError) -> Check:
    return Check(name, "red", "It cannot be used.", error.message)


def problem_checks(problems: Problems) -> list[Check]:
    return [
        Check(
            problem.area,
            "yellow",
            Message("Failed at {time}.", time=f"{problem.at.astimezone():%Y-%m-%d %H:%M}"),
            problem.message,
        )
        for problem in problems.all()
    ]
