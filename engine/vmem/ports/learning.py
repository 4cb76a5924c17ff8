from typing import Protocol

from vmem.model.transcript import Fact, Transcript


class Summarizer(Protocol):
    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        """The durable facts in `messages[first_new:]`. Earlier messages are there as context.

        The transcript is already redacted. A ProviderError leaves the session queued for another try.
        """
