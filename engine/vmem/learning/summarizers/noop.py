from vmem.model.transcript import Fact, Transcript


class NoOpSummarizer:
    """Proposes nothing."""

    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        return []
