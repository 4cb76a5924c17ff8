"""Derives a model's thresholds from a built-in sample of notes and prompts, in English and Chinese."""

import math
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

import msgspec
import numpy as np
from msgspec import Struct

from vmem.errors import ProviderError
from vmem.model.calibration import DEFAULT_CALIBRATION, DEFAULT_MODEL, Calibrated, Calibration, Trial
from vmem.model.progress import OnProgress, Progress, ignore_progress
from vmem.model.query import Evidence
from vmem.ports.storage import VectorBackend
from vmem.retrieval.embeddings import CALIBRATIONS, Embeddings
from vmem.retrieval.gate import RelevanceGate, gate_features
from vmem.text.terms import query_terms

_FALSE_SHARE = 0.08
_LEAST_SEPARATION = 0.01


class _Note(msgspec.Struct):
    id: str
    text: str


class _Prompt(msgspec.Struct):
    text: str
    relevant: list[str]


class _Sample(msgspec.Struct):
    memories: list[_Note]
    prompts: list[_Prompt]
    paraphrases: list[tuple[str, str]]


class _Asked(Struct, frozen=True):
    prompt: _Prompt
    matches: dict[str, tuple[str, Evidence]]
    """Each note's text and evidence, by its id."""


class Calibrator:
    def __init__(self, backend: VectorBackend, embeddings: Embeddings) -> None:
        self._backend = backend
        self._embeddings = embeddings

    def calibrate(self, on_progress: OnProgress = ignore_progress, *, store: bool = True) -> Calibrated:
        """Put the gate where 8% of the prompts that need no note would get one."""
        model = self._embeddings.usable_model(on_progress)
        sample = msgspec.json.decode(files(__package__).joinpath("sample.json").read_bytes(), type=_Sample)
        on_progress(Progress("Calibrating", 0, 3))
        fingerprint, notes = model.embed_passages([note.text for note in sample.memories])
        on_progress(Progress("Calibrating", 1, 3))
        _, pairs = model.embed_passages([text for pair in sample.paraphrases for text in pair])
        on_progress(Progress("Calibrating", 2, 3))
        queries = model.embed_queries([prompt.text for prompt in sample.prompts])
        asked = [
            _Asked(
                prompt,
                _evidence(prompt, sample.memories, (notes @ query).tolist()),
            )
            for prompt, query in zip(sample.prompts, queries, strict=True)
        ]
        unrelated = float(np.median(pairs @ notes.T))
        paraphrase = float(np.median((pairs[::2] * pairs[1::2]).sum(axis=1)))
        if paraphrase - unrelated < _LEAST_SEPARATION:
            raise ProviderError(
                "{fingerprint} finds paraphrases no closer than unrelated texts, so nothing was stored. "
                "Check that it is an embedding model, with pooling.",
                fingerprint=fingerprint,
            )
        # The default model's own numbers come from more data than this sample.
        derived = (
            DEFAULT_CALIBRATION if fingerprint == DEFAULT_MODEL else _derived(asked, unrelated, paraphrase)
        )
        before = _trial(asked, self._embeddings.calibration(fingerprint))
        if store and fingerprint != DEFAULT_MODEL:
            with self._backend.transaction():
                self._backend.local.put(CALIBRATIONS, fingerprint, derived, about=())
        return Calibrated(fingerprint, before, _trial(asked, derived))


def _evidence(
    prompt: _Prompt, notes: Sequence[_Note], cosines: Sequence[float]
) -> dict[str, tuple[str, Evidence]]:
    """Return each note's evidence, with keyword scores as BM25 gives them for notes of equal length."""
    held = [query_terms(note.text).keys() for note in notes]
    holders = Counter(term for terms in held for term in terms)
    asked = query_terms(prompt.text)
    weights = {term: math.log((len(notes) + 1) / (max(holders[term], 1) + 0.5)) for term in asked}
    evidence = {}
    for note, terms, cosine in zip(notes, held, cosines, strict=True):
        bm25, words = (
            sum(weights[t] for t in asked if t in terms),
            tuple(asked[t] for t in asked if t in terms),
        )
        evidence[note.id] = (
            note.text,
            Evidence(cosine, bm25=bm25, words=words, coverage=bm25 / sum(weights.values())),
        )
    return evidence


def _scores(asked: _Asked, calibration: Calibration | None) -> list[float]:
    prompt, matches = asked.prompt.text, list(asked.matches.values())
    features = gate_features(matches, prompt, calibration, len(matches))
    return RelevanceGate("normal").scores(features, prompt, calibration)


def _derived(asked: Sequence[_Asked], unrelated: float, paraphrase: float) -> Calibration:
    idle = [
        max(_scores(each, Calibration(unrelated, paraphrase))) for each in asked if not each.prompt.relevant
    ]
    return Calibration(unrelated, paraphrase, -float(np.quantile(idle, 1 - _FALSE_SHARE)))


def _trial(asked: Sequence[_Asked], calibration: Calibration | None) -> Trial:
    delivered, false = [], []
    for each in asked:
        scores = zip(each.matches, _scores(each, calibration), strict=True)
        passed = {note_id for note_id, score in scores if score >= 0}
        if each.prompt.relevant:
            delivered.append(not passed.isdisjoint(each.prompt.relevant))
        else:
            false.append(bool(passed))
    return Trial(calibration, 100 * float(np.mean(delivered)), 100 * float(np.mean(false)))
