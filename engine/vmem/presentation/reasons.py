"""Plain sentences for why a note matched, was sent or was held back, and for what that has cost."""

from vmem.errors import Message
from vmem.model.health import Worth
from vmem.model.injection import TOPICS, ReceiptLine
from vmem.model.query import Evidence, Strength
from vmem.model.session import EARLIER_SESSION, SNAPSHOT
from vmem.model.trigger import Trigger

_MOST_WORDS = 6
_TIERS = {
    "pinned": Message("pinned"),
    "standing": Message("at the start"),
    "relevant": Message("in full"),
    "pointer": Message("as a pointer"),
    "corrected": Message("as a correction"),
    "withdrawn": Message("as withdrawn"),
}
_WHY_UNASKED = {
    "pinned": Message("It is pinned, so every session gets it."),
    "standing": Message("It is among the notes that a session starts with."),
    "corrected": Message("It changed after this session was sent it."),
    "withdrawn": Message("It stopped holding after this session was sent it."),
}
_WHY_MENTIONED = {
    EARLIER_SESSION: Message("That session shares the prompt's rarer words."),
    TOPICS: Message("It tells the agent what else it can look up."),
    "summary": Message("It sums up the latest session."),
    SNAPSHOT: Message("It says where earlier work stood."),
}
# Each cause in a word or two, and in a sentence.
_HELD_BACK = {
    "below the gate": (Message("weak match"), Message("The match was too weak.")),
    "already sent": (Message("already sent"), Message("The agent already had it.")),
    "over the budget": (Message("no room"), Message("Other notes had used up this moment's tokens.")),
    "over the limit": (Message("no room"), Message("This moment already had as many notes as it may.")),
    "over the documents' share": (
        Message("no room"),
        Message("Documents had used up their share of tokens."),
    ),
    "demoted": (
        Message("demoted"),
        Message("It was marked unhelpful or cites a deleted file, so it goes in only on a strong match."),
    ),
}


def outcome(line: ReceiptLine) -> str:
    """Return how a note went in, or why it did not, in a word or two."""
    if line.held_back:
        return _HELD_BACK.get(line.held_back, (line.held_back,))[0]
    return _TIERS.get(line.tier or "", line.tier or "")


def why_sent(line: ReceiptLine) -> list[str]:
    """Return the sentences for a receipt's line. One of the first release has only its stored `why`."""
    if line.trigger:
        found = _why_fired(line.trigger)
    else:
        found = why_matched(line.evidence, None if line.held_back else line.strength) if line.evidence else []
    found = found or [_WHY_MENTIONED.get(line.kind) or _WHY_UNASKED.get(line.tier or "", line.why)]
    return [*filter(None, found), *_HELD_BACK.get(line.held_back or "", ())[1:]]


def why_matched(evidence: Evidence, strength: Strength | None) -> list[str]:
    if evidence.words:
        how = Message("Words in common: {words}.", words=", ".join(evidence.words[:_MOST_WORDS]))
    elif evidence.cosine is not None:
        how = Message("It was found by meaning, with no word in common.")
    else:
        return []
    strengths = {"strong": Message("A strong match."), "possible": Message("A possible match.")}
    return [strengths[strength], how] if strength else [how]


def figures(evidence: Evidence | None) -> list[str]:
    """Return the numbers behind a match."""
    found: list[str] = []
    if evidence and evidence.keyword_rank:
        found.append(Message("no. {rank} by keyword", rank=evidence.keyword_rank))
    if evidence and evidence.meaning_rank:
        found.append(Message("no. {rank} by meaning", rank=evidence.meaning_rank))
    if evidence and evidence.cosine is not None:
        found.append(Message("cosine {cosine}", cosine=f"{evidence.cosine:.2f}"))
    return found


def worth_rows(worth: Worth) -> list[tuple[str, str]]:
    """Return a label and a sentence for the tokens sent, the guards and learning."""
    sent = Message(
        "{tokens:,} tokens a session. Sessions: {sessions:,}. The costliest got {most:,}.",
        tokens=worth.tokens_a_session,
        sessions=worth.sessions,
        most=worth.most_tokens,
    )
    commands = "; ".join(f"{command} ×{times:,}" for command, times in list(worth.stopped.items())[:3])
    guards = Message(
        "Commands stopped: {count:,} ({commands}).", count=sum(worth.stopped.values()), commands=commands
    )
    learning = Message(
        "{tokens:,} tokens of a chat model, for all projects. Calls: {calls:,}.",
        tokens=worth.learning_tokens,
        calls=worth.learning_calls,
    )
    return [
        (Message("Sent"), sent if worth.sessions else Message("No session asked for notes.")),
        (Message("Guards"), guards if worth.stopped else Message("None stopped a command.")),
        (Message("Learning"), learning if worth.learning_calls else Message("No chat model was called.")),
    ]


def _why_fired(trigger: Trigger) -> list[str]:
    pattern, subject = trigger.pattern, trigger.subject or trigger.pattern
    sentences = {
        "file": Message("It is tied to the file {pattern}.", pattern=pattern)
        if subject == pattern
        else Message("It is tied to {pattern}, which covers {subject}.", pattern=pattern, subject=subject),
        "name": Message(
            "It mentions {pattern}, as the name of {subject} does.", pattern=pattern, subject=subject
        ),
        "command": Message("It is tied to the command {pattern}.", pattern=pattern),
        "error": Message("The output held “{pattern}”.", pattern=pattern),
        "words": Message(
            "Words in common with the path {subject}: {pattern}.", pattern=pattern, subject=subject
        )
        if trigger.subject
        else Message("Words in common with the failure: {pattern}.", pattern=pattern),
        "collection": Message("It is in the collection {pattern}.", pattern=pattern),
    }
    found = [sentences.get(trigger.kind, pattern)]
    if trigger.derived and trigger.kind != "words":
        found.append(Message("vmem guessed that, and nobody set it."))
    return found
