"""The doctor: it checks the config, the store, the model and all else, and says how to mend each."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from vmem.config.layers import Config
from vmem.errors import Message, ProviderError, VmemError
from vmem.journal.reindex import is_current
from vmem.model.health import Check
from vmem.ports.storage import VectorBackend
from vmem.problems import Problems
from vmem.retrieval.embeddings import DOWNLOAD, Embeddings
from vmem.scopes.directory import Scopes
from vmem.sessions.pauses import Pauses


class Doctor:
    def __init__(
        self,
        config: Config,
        backend: VectorBackend,
        embeddings: Embeddings,
        scopes: Scopes,
        pauses: Pauses,
        problems: Problems,
        more: Mapping[str, Callable[[], Iterable[Check]]],
    ) -> None:
        self._config = config
        self._backend = backend
        self._embeddings = embeddings
        self._scopes = scopes
        self._pauses = pauses
        self._problems = problems
        self._more = more

    def checks(self) -> list[Check]:
        """Run every check. It reads the whole database and runs the model, so it can take seconds."""
        examinations: dict[str, Callable[[], Iterable[Check]]] = {
            "Config": self._check_config,
            "Database": self._backend.checks,
            "Indexes": self._check_indexes,
            "Model": self._check_model,
            "Vectors": self._check_vectors,
            "Scope": self._check_scope,
            "Pauses": self._check_pauses,
            **self._more,
            "Problems": lambda: problem_checks(self._problems),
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
        for warning in self._config.warnings:
            yield Check("Config", "yellow", warning, "Remove or correct that setting.")
        if not self._config.warnings:
            yield Check(
                "Config",
                "green",
                Message("Valid, with the {profile} profile.", profile=self._config.settings.profile),
            )

    def _check_indexes(self) -> Iterator[Check]:
        if not is_current(self._backend):
            detail = "An older vmem made some of them, so rules and triggers may be missed."
            yield Check("Indexes", "yellow", detail, "Run `vmem maintain`.")

    def _check_model(self) -> Iterator[Check]:
        if not self._embeddings.model:
            yield Check("Model", "green", "Turned off in the config, so only keywords are searched.")
        elif not self._embeddings.is_installed():
            yield Check(
                "Model", "yellow", "Not installed, so only keywords are searched.", "Run `vmem maintain`."
            )
        else:
            self._problems.clear(DOWNLOAD)
            try:
                self._embeddings.check()
            except ProviderError as error:
                yield Check("Model", "red", "It does not run, so only keywords are searched.", error.message)
            else:
                yield Check("Model", "green", Message("{model} answers.", model=self._embeddings.model))

    def _check_vectors(self) -> Iterator[Check]:
        missing, model = self._embeddings.count_missing(), self._embeddings.model
        if model and self._embeddings.is_installed() and not self._embeddings.calibration(model):
            detail = "This model's cosines are not calibrated, so keywords decide what is injected."
            yield Check("Calibration", "yellow", detail, "Run `vmem calibrate`.")
        if former := self._embeddings.former_model:
            detail = Message(
                "The model has changed from {model}. Memories still to embed: {count:,}.",
                model=former,
                count=missing,
            )
            yield Check("Vectors", "yellow", detail, "Run `vmem reembed`.")
        elif missing:
            detail = Message("Memories that can be found only by keyword so far: {count:,}.", count=missing)
            yield Check("Vectors", "yellow", detail, "Run `vmem maintain`, or leave vmem-tui open.")
        elif self._embeddings.model:
            yield Check("Vectors", "green", "Every memory can be found by meaning.")

    def _check_scope(self) -> Iterator[Check]:
        scope = self._scopes.find()
        related = [other.name for other in self._scopes.related_to(scope)]
        detail = Message('This folder uses "{name}".', name=scope.name)
        if related:
            template = (
                'This folder uses "{name}". It starts from the same commit as "{other}"; '
                "if they are one project, merge them."
            )
            detail = Message(template, name=scope.name, other=related[0])
        yield Check("Scope", "green", detail)
        yield from self._scopes.checks()

    def _check_pauses(self) -> Iterator[Check]:
        for pause in self._pauses.in_force(self._scopes.find().id):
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
