from contextlib import suppress

from vmem.errors import InvalidInputError, NotFoundError
from vmem.model.revision import counted
from vmem.servers.calls import Call, Reply
from vmem.servers.slash.replies import say
from vmem.text.display import one_line

_LISTED = 10


def summarize(call: Call, _text: str) -> Reply:
    if not call.session:
        raise InvalidInputError("There is no session to summarise yet.")
    engine = call.engine
    if call.host_chat:
        engine = engine.view(engine.caller, chat=call.host_chat)
    captured = engine.learner.summarize(call.transcript, session=call.session)
    if captured.paused:
        return say("Capture is paused, so nothing was read.")
    waiting = {candidate.id: candidate for candidate in engine.inbox.list(engine.scopes.visible())}
    found = [f"- {one_line(waiting[id_].text, 200)}" for id_ in captured.candidates if id_ in waiting]
    heading = f"Proposed {counted(len(captured.candidates), 'candidate')}. Review in /memory-tui, tab 2."
    return say(heading if captured.candidates else "Nothing new was worth proposing.", *found)


def snapshot(call: Call, text: str) -> Reply:
    recaps = call.engine.recaps
    match text.split():
        case ["list" | "列表"]:
            found = recaps.snapshots(call.engine.scopes.visible(), _LISTED)
            lines = [
                f"{r.short_id}  {r.at.astimezone():%Y-%m-%d}  {one_line(r.headline, 100)}" for r in found
            ]
            return say(*(lines or ["There is no snapshot here."]))
        case ["resume" | "恢复", *named] if len(named) < 2:
            chosen = recaps.get_snapshot(named[0] if named else None)
            call.engine.injection.resume_next(chosen, None)
            return say(f"Snapshot {chosen.short_id} goes with your next prompt.", chosen.text)
    if call.session:
        with suppress(NotFoundError):  # The latest turn may still be in the queue.
            call.engine.learner.capture(call.transcript, session=call.session, wait=False)
    saved = recaps.save_snapshot(session=call.session, name=text)
    return say(f"Saved snapshot {saved.short_id}. /memory-snapshot resume goes on from it.", saved.text)
