from vmem.model.plan import ImportConflict, Resolution


class LastWriterWins:
    def rule(self, conflict: ImportConflict) -> Resolution:
        return "review"


class ManualMerger:
    def rule(self, conflict: ImportConflict) -> Resolution:
        return "hold"
