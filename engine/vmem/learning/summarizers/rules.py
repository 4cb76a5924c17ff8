"""The default summarizer. It needs no model.

A fact is made when its last message is read, from that message and a bounded number before it. So it does not
matter how a session is divided between calls, and time grows with the new messages only.
"""

from collections.abc import Iterator, Sequence

from vmem.learning.summarizers import cues, fixes
from vmem.learning.summarizers.drafts import Piece, Turn, fact
from vmem.learning.summarizers.prose import Sentence
from vmem.learning.summarizers.statements import Setting, Verdict, core, is_asserted, judge
from vmem.model.transcript import Fact, Transcript
from vmem.text.cleaning import dedupe_key
from vmem.text.terms import index_terms, is_stop_term

CONTEXT_MESSAGES = 30
MOST_FACTS_IN_A_MESSAGE = 8
_MOST_SENTENCES_IN_A_FACT = 3
_FEWEST_TERMS = 2
_SURE = 3
_MOST_TOKENS_OF_ASSENT = 20
_MOST_TOKENS_OF_A_VERDICT = 8
_RULINGS = (cues.DECISION, cues.LEANING, cues.CHOICE, cues.BAN, cues.ALWAYS, cues.STANDING)


class RuleSummarizer:
    def summarize(self, transcript: Transcript, first_new: int) -> list[Fact]:
        start = max(0, first_new - CONTEXT_MESSAGES)
        turns = [Turn(message) for message in transcript.messages[start:]]
        facts: dict[str, Fact] = {}
        for position in range(first_new - start, len(turns)):
            turn, earlier = turns[position], turns[max(0, position - CONTEXT_MESSAGES) : position]
            # What a tool printed or fetched has no sentences: anyone may have written it.
            if turn.sentences:
                find = _from_user if turn.message.role == "user" else _from_assistant
                found = [one for one in find(turn, earlier) if _terms_in(one.text) >= _FEWEST_TERMS]
                for one in sorted(found, key=lambda one: -one.importance)[:MOST_FACTS_IN_A_MESSAGE]:
                    facts.setdefault(dedupe_key(one.text), one)
        return list(facts.values())


def _from_user(turn: Turn, earlier: Sequence[Turn]) -> Iterator[Fact]:
    explained = fixes.explanation(turn)
    if explained and not any(
        cues.ORDER.search(core(s.wording)) or cues.DECISION.search(s.wording) for s in explained
    ):
        yield _fix(turn, explained, earlier)
    else:
        explained = []
    picked: list[Sentence] = []
    if answer := _last_answer(earlier):
        if picked := _pick(turn, answer):
            question = answer.piece(answer.sentences[-1])
            yield fact([question, *map(turn.piece, picked)], Verdict("decision", 3), earlier)
        yield from _accepted(turn, answer, earlier)
        if not explained and fixes.reports_success(turn):
            yield from _confirmed_fix(turn, answer, earlier)
    yield from _stated(turn, explained + picked, earlier)


def _from_assistant(turn: Turn, earlier: Sequence[Turn]) -> Iterator[Fact]:
    if explained := fixes.explanation(turn):
        # With nothing gone wrong in the session, a cause alone is more likely a lesson than a finding.
        if (
            any(cues.REMEDY.search(s.wording) for s in explained)
            or len(explained) > 1
            or fixes.open_error(earlier)
        ):
            yield _fix(turn, explained, earlier)
    elif change := fixes.diagnosis(turn):
        explains = len(change) > 1
        if symptom := fixes.open_error(earlier) or (fixes.observation(earlier) if explains else None):
            yield fact([symptom, *map(turn.piece, change)], Verdict("fix", 3), earlier)
    for position, sentence in enumerate(turn.sentences):
        if cues.CHOICE.search(sentence.wording) and is_asserted(sentence) and sentence not in explained:
            group = _with_what_follows(turn.sentences, position)
            if any(cues.REASON.search(s.wording) for s in group) and not cues.FOR_NOW.search(
                sentence.wording
            ):
                yield fact([turn.piece(s) for s in group], Verdict("decision", 3), earlier)


def _stated(turn: Turn, taken: Sequence[Sentence], earlier: Sequence[Turn]) -> Iterator[Fact]:
    sentences, free = turn.sentences, 0
    corrects = bool(earlier) and cues.CORRECTION.search(sentences[0].wording) is not None
    sets_a_task = not earlier or any(cues.SYMPTOM.search(sentence.wording) for sentence in sentences)
    for position, sentence in enumerate(sentences):
        if position < free or sentence in taken or _is_bare_assent(sentence):
            continue
        following = sentences[position + 1 : position + 2]
        reason_follows = any(
            cues.REASON.search(s.wording) or cues.LEANS_BACK.search(s.wording) for s in following
        )
        verdict = judge(sentence, Setting(corrects and sentence.paragraph == 0, sets_a_task, reason_follows))
        if verdict and (before := _antecedent(turn, position, free, earlier)) is not None:
            if verdict.importance < _SURE and any(piece.message is not turn.message for piece in before):
                continue  # A remark that needs the agent's words to make sense is only a reply.
            group = _with_what_follows(sentences, position)
            yield fact([*before, *map(turn.piece, group)], verdict, earlier)
            free = position + len(group)


def _with_what_follows(sentences: Sequence[Sentence], position: int) -> list[Sentence]:
    """A sentence, with those after it that give its reason or say what to do instead."""
    group = [sentences[position]]
    for sentence in sentences[position + 1 : position + _MOST_SENTENCES_IN_A_FACT]:
        said = core(sentence.wording)
        if (
            sentence.paragraph != group[0].paragraph
            or cues.QUESTION.search(said)
            or cues.CHATTER.search(said)
        ):
            break
        is_order = cues.ORDER.search(said) and not cues.CONTRAST.search(said)
        leans = (
            cues.LEANS_BACK.search(said) or cues.ALTERNATIVE.search(said) or cues.AFTERTHOUGHT.search(said)
        )
        # A statement straight after a decision or a ban is its reason, with or without a "because".
        wants_reason = (
            len(group) == 1 and not cues.REASON.search(group[0].wording) and _is_resolution(group[0])
        )
        if is_order or not (
            leans or (wants_reason and said == sentence.wording and not _is_resolution(sentence))
        ):
            break
        group.append(sentence)
    return group


def _is_resolution(sentence: Sentence) -> bool:
    said = core(sentence.wording)
    return any(cue.search(said) for cue in _RULINGS)


def _antecedent(turn: Turn, position: int, free: int, earlier: Sequence[Turn]) -> list[Piece] | None:
    """What must come before a sentence for it to make sense. None if that cannot be found."""
    sentence = turn.sentences[position]
    if sentence.lead_in:
        return [turn.piece(Sentence(sentence.lead_in, sentence.paragraph))]
    previous = [s for s in turn.sentences[max(0, position - 1) : position] if _has_subject_matter(s)]
    if not cues.LEANS_BACK.search(core(sentence.wording)):
        # A bare verdict or conclusion has its grounds in the sentence before.
        is_bare = cues.LEANING.search(sentence.wording) and sentence.size <= _MOST_TOKENS_OF_A_VERDICT
        concludes = is_bare or cues.CONCLUSION.search(sentence.wording)
        return [turn.piece(s) for s in previous if concludes and position > free and is_asserted(s)]
    if previous:
        return [turn.piece(previous[0])]
    answer = _last_answer(earlier)
    if answer and (claim := next(filter(_has_subject_matter, reversed(answer.sentences[-3:])), None)):
        return [answer.piece(claim).labelled("The agent said: ", "助手说：")]
    return [] if cues.SPECIFIC.search(sentence.wording) else None


def _has_subject_matter(sentence: Sentence) -> bool:
    return _terms_in(core(sentence.plain)) >= _FEWEST_TERMS


def _terms_in(text: str) -> int:
    return sum(not is_stop_term(term) for term in index_terms(text))


def _accepted(turn: Turn, answer: Turn, earlier: Sequence[Turn]) -> Iterator[Fact]:
    """The agent's recommendation becomes a decision when the person agrees to it."""
    first = turn.sentences[0]
    if not _is_bare_assent(first) or any(cues.DISSENT.search(s.wording) for s in turn.sentences[:2]):
        return
    if any(judge(s, Setting()) and not _is_bare_assent(s) for s in turn.sentences[:2]):
        return  # The person says it in their own words.
    for position, sentence in enumerate(answer.sentences):
        if cues.PROPOSAL.search(sentence.wording):
            group = _with_what_follows(answer.sentences, position)
            if any(cues.REASON.search(s.wording) or cues.CONTRAST.search(s.wording) for s in group):
                proposal, *reasons = map(answer.piece, group)
                agreed = proposal.labelled("Agreed: ", "已同意：")
                assent = Piece(turn.message, first.text, "")
                yield fact([agreed, *reasons, assent], Verdict("decision", 4), earlier)
                return


def _pick(turn: Turn, answer: Turn) -> list[Sentence]:
    """A bare choice between options that the agent offered, and the reason that follows it."""
    question, choice = answer.sentences[-1], turn.sentences[0]
    if choice.size > _MOST_TOKENS_OF_A_VERDICT or not cues.EITHER_OR.search(question.wording):
        return []
    if index_terms(choice.plain).keys().isdisjoint(index_terms(question.plain)):
        return []
    reasons = [s for s in turn.sentences[1:2] if is_asserted(s) and not cues.ORDER.search(core(s.wording))]
    return [choice, *reasons] if reasons and is_asserted(choice) else []


def _is_bare_assent(sentence: Sentence) -> bool:
    said = sentence.wording
    is_short = sentence.size <= _MOST_TOKENS_OF_ASSENT and not cues.SPECIFIC.search(core(said))
    return (
        is_short and bool(cues.ASSENT.search(said)) and _terms_in(cues.ASSENT.sub("", said)) <= _FEWEST_TERMS
    )


def _confirmed_fix(turn: Turn, answer: Turn, earlier: Sequence[Turn]) -> Iterator[Fact]:
    """Advice that gave no fact by itself, and that the person now says has worked."""
    if fixes.explanation(answer) or fixes.diagnosis(answer) or not (error := fixes.open_error(earlier)):
        return
    if change := fixes.worked_change(answer):
        thanks = Piece(turn.message, turn.sentences[0].text, "")
        yield fact([error, *map(answer.piece, change), thanks], Verdict("fix", 3), earlier)


def _fix(turn: Turn, explained: Sequence[Sentence], earlier: Sequence[Turn]) -> Fact:
    pieces = [turn.piece(sentence) for sentence in explained]
    error = fixes.open_error(earlier)
    return fact([error, *pieces] if error else pieces, Verdict("fix", 4 if len(pieces) > 1 else 3), earlier)


def _last_answer(earlier: Sequence[Turn]) -> Turn | None:
    spoken = next((turn for turn in reversed(earlier) if turn.sentences), None)
    return spoken if spoken and spoken.message.role == "assistant" else None
