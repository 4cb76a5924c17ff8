from vmem.model.plan import Clash, Ruling


class LastWriterWins:
    def rule(self, clash: Clash) -> Ruling:
        return "review"


class ManualMerger:
    def rule(self, clash: Clash) -> Ruling:
        return "hold"
