import random

from msgspec.structs import replace

from vmem.model.revision import Revision, fold, members


def revision(id_, parents, clock, fields, node="a"):
    return Revision(id_, "record", "memory", tuple(parents), clock, node, "me", "person", id_, fields)


def test_a_descendant_beats_its_ancestor_whatever_their_clocks():
    history = [revision("1", "", 999, {"text": "old"}), revision("2", "1", 5, {"text": "new"})]
    assert fold(history).fields == {"text": "new"}


def test_concurrent_setters_are_decided_by_clock_and_other_fields_merge():
    record = fold(
        [
            revision("1", "", 1, {"text": "first", "tag:a": True}),
            revision("2", "1", 3, {"text": "late", "tag:b": True}),
            revision("3", "1", 2, {"text": "early", "tag:a": False, "future-field": [1]}),
        ]
    )
    assert (record.fields["text"], record.fields["future-field"]) == ("late", [1])
    assert members(record.fields, "tag") == ("b",)
    assert record.heads == ("2", "3")


def test_a_revision_waits_for_its_parents():
    first, third = revision("1", "", 1, {"text": "one"}), revision("3", "2", 3, {"text": "three"})
    assert fold([third]) is None
    assert fold([first, third]).fields["text"] == "one"
    assert fold([first, third, revision("2", "1", 2, {})]).fields["text"] == "three"


def test_a_tombstone_beats_every_revision_and_keeps_source_keys():
    history = [
        revision("1", "", 1, {"text": "one", "source:s1": True}),
        revision("2", ["absent"], 2, {"purged": True}),
        revision("3", "1", 9, {"text": "later"}),
    ]
    assert fold(history).fields == {"purged": True, "source:s1": True}


def test_state_does_not_depend_on_the_order_of_arrival():
    rng = random.Random(7)
    for _ in range(200):
        history = [revision("0", "", 0, {"text": "0"})]
        for number in range(1, 12):
            parents = {rng.choice(history).id for _ in range(2)}
            made = revision(str(number), sorted(parents), rng.randrange(6), {rng.choice("xyz"): number})
            history.append(replace(made, node=rng.choice("ab")))
        assert fold(rng.sample(history, len(history))) == fold(history)
