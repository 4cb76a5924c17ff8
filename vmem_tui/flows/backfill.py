from vmem.model.session import Captured
from vmem_tui import keys
from vmem_tui.language import tr, trn
from vmem_tui.language.engine_words import translated
from vmem_tui.runtime.jobs import Cancelled, Job
from vmem_tui.workbench import Workbench


def backfill(workbench: Workbench) -> None:
    if workbench.demo:
        workbench.toast(tr("The demo does not read your own sessions."), "warning")
        return

    def work(job: Job) -> Captured:
        captured = workbench.engine.learner.backfill(None, job.report, job.should_stop)
        if job.should_stop():
            raise Cancelled
        return captured

    workbench.run_job(tr("Looking for past sessions"), work, lambda captured: _outcome(workbench, captured))


def _outcome(workbench: Workbench, captured: Captured) -> str:
    if not (captured.sessions or captured.skipped or captured.paused):
        return tr("No unread session of this project was found.")
    found, unread = len(captured.candidates), len(captured.skipped)
    sentences = [trn("Read {count} session.", "Read {count} sessions.", captured.sessions)]
    if found:
        one_or_more = trn(
            "{count} candidate waits in the Inbox ({key}).",
            "{count} candidates wait in the Inbox ({key}).",
            found,
            key=workbench.key(keys.INBOX_TAB),
        )
        sentences.append(one_or_more)
    elif not captured.waiting:
        sentences.append(tr("Nothing new was worth proposing."))
    if captured.waiting:
        sentences.append(
            tr("Sessions that wait for the model to read them: {count}.", count=captured.waiting)
        )
    if captured.paused:
        sentences.append(
            trn(
                "Capture is paused for {count} session.",
                "Capture is paused for {count} sessions.",
                captured.paused,
            )
        )
    if unread:
        sentences.append(
            trn(
                "{count} part could not be read: {first}",
                "{count} parts could not be read. The first: {first}",
                unread,
                first=translated(captured.skipped[0]),
            )
        )
    return " ".join(sentences)
