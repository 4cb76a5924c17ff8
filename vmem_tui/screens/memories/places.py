"""The tree of scopes and topics, with the places for forgotten and expired memories."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from textual.content import Content

from vmem.model.query import Selection
from vmem.model.scope import GLOBAL, Scope, ScopeSummary, unreviewed_in
from vmem_tui import keys
from vmem_tui.flows.scopes import merge_scope, purge_scope, rename
from vmem_tui.language import phrase, tr
from vmem_tui.widgets.text import line, muted, spread
from vmem_tui.widgets.virtual_list import VirtualList
from vmem_tui.workbench import Workbench


class TreeRow(Struct, frozen=True):
    label: str
    scope: Scope | None = None
    """None is every scope."""
    topic: str = ""
    state: Literal["live", "forgotten", "expired"] = "live"
    count: int = 0
    has_topics: bool = False

    @property
    def id(self) -> str:
        return f"{self.scope.id}/{self.topic}" if self.scope else self.state

    @property
    def parent_id(self) -> str:
        return f"{self.scope.id}/{self.topic.rpartition('/')[0]}" if self.scope else self.id

    @property
    def title(self) -> str:
        return f"{self.scope.name} › {self.topic}" if self.scope and self.topic else self.name

    @property
    def name(self) -> str:
        return self.label if self.scope else tr(self.label)


EVERY_SCOPE = TreeRow(phrase("All scopes"))
FORGOTTEN = TreeRow(phrase("Forgotten"), state="forgotten")


def home_of(scope: Scope) -> TreeRow:
    return TreeRow(scope.name, scope)


class PlaceTree(VirtualList[TreeRow]):
    BINDINGS = keys.bindings(keys.TREE)

    def __init__(self, workbench: Workbench, follower: Hashable) -> None:
        super().__init__(workbench.calls, self._draw_place, id="tree", classes="pane", stay_at_top=True)
        self.follower = follower
        self.border_title = tr("Scopes")
        self.live_total = 0
        self.unreviewed: set[str] = set()
        self._workbench = workbench
        self._summaries: list[ScopeSummary] = []
        self._unfolded: set[str] = set()

    @property
    def scope_ids(self) -> list[str]:
        return [summary.scope.id for summary in self._summaries]

    def read_again(self, *, hold_keys: bool) -> None:
        engine = self._workbench.engine

        def summaries() -> list[ScopeSummary]:
            found = engine.scopes.summaries()
            if not engine.config.settings.learning.use_unreviewed:
                return found
            own = [engine.catalog.ids(Selection((unreviewed_in(each.scope.id),)), "newest") for each in found]
            self.unreviewed = {id_ for ids in own for id_ in ids}
            return [replace(s, memories=s.memories + len(ids)) for s, ids in zip(found, own, strict=True)]

        self._workbench.calls.read((self, "summaries"), summaries, self._take_summaries, hold_keys=hold_keys)

    def on_focus(self) -> None:
        # Keys elsewhere do not wait for the tree, so it may be behind them.
        self.read_again(hold_keys=True)

    def go_to(self, place: TreeRow) -> None:
        self._rebuild(place.id)

    def action_unfold(self) -> None:
        if place := self.current:
            self._unfolded.add(place.id)
            self._rebuild()

    def action_fold(self) -> None:
        if place := self.current:
            folded = place.id if place.has_topics and place.id in self._unfolded else place.parent_id
            self._unfolded.discard(folded)
            self._rebuild(folded)

    def toggle_fold(self) -> None:
        if place := self.current:
            self._unfolded ^= {place.id}
            self._rebuild()

    def action_rename_scope(self) -> None:
        engine = self._workbench.engine
        if (place := self.current) and place.scope and place.topic:
            work = partial(engine.editor.rename_topic, place.scope.name, place.topic)
            rename(self._workbench, place.topic, work)
        elif scope := self._scope_under_cursor(global_too=False):
            rename(self._workbench, scope.name, partial(engine.scopes.rename, scope.name))

    def action_merge_scope(self) -> None:
        if scope := self._scope_under_cursor(global_too=False):
            others = [each.scope.name for each in self._summaries if each.scope.id not in (scope.id, GLOBAL)]
            merge_scope(self._workbench, scope.name, others)

    def action_purge_scope(self) -> None:
        if scope := self._scope_under_cursor(global_too=True):
            purge_scope(self._workbench, scope.name)

    def _scope_under_cursor(self, *, global_too: bool) -> Scope | None:
        place = self.current
        if not place or not place.scope or place.topic:
            self._workbench.warn(tr("That key acts on a scope, and the cursor is not on one."))
        elif place.scope.id == GLOBAL and not global_too:
            self._workbench.warn(tr("The global scope cannot be renamed or merged."))
        else:
            return place.scope
        return None

    def _take_summaries(self, summaries: list[ScopeSummary]) -> None:
        self._summaries = summaries
        self.live_total = sum(summary.memories for summary in summaries)
        self._rebuild()

    def _rebuild(self, go_to: str | None = None) -> None:
        if (state := self._workbench.watcher.state) is None:
            return
        home, was = home_of(state.scope), self.current
        if was is None:
            self._unfolded.add(home.id)
        places = list(self._places(state.scope, state.expired))
        if go_to is None and was and all(place.id != was.id for place in places):
            go_to = was.parent_id if any(place.id == was.parent_id for place in places) else home.id
        self.show_rows(places, go_to=go_to)

    def _places(self, current: Scope, expired: int) -> Iterator[TreeRow]:
        summaries = self._summaries
        if all(summary.scope.id != current.id for summary in summaries):
            summaries = [*summaries, ScopeSummary(current, 0, 0, {})]
        yield TreeRow(EVERY_SCOPE.label, count=self.live_total)
        for summary in summaries:
            place = TreeRow(
                summary.scope.name, summary.scope, count=summary.memories, has_topics=any(summary.topics)
            )
            yield place
            if place.id in self._unfolded:
                yield from self._topics(summary)
        yield TreeRow(FORGOTTEN.label, state="forgotten", count=sum(each.forgotten for each in summaries))
        if expired or (self.current and self.current.state == "expired"):
            yield TreeRow(phrase("Expired"), state="expired", count=expired)

    def _topics(self, summary: ScopeSummary) -> Iterator[TreeRow]:
        counts: Counter[str] = Counter()
        below: dict[str, set[str]] = defaultdict(set)
        for topic, count in summary.topics.items():
            while topic:
                counts[topic] += count
                below[parent := topic.rpartition("/")[0]].add(topic)
                topic = parent
        waiting = sorted(below[""], key=str.casefold, reverse=True)
        while waiting:
            topic = waiting.pop()
            name = topic.rpartition("/")[2]
            place = TreeRow(name, summary.scope, topic, "live", counts[topic], bool(below[topic]))
            yield place
            if place.id in self._unfolded:
                waiting += sorted(below[topic], key=str.casefold, reverse=True)

    def _draw_place(self, place: TreeRow, width: int) -> Content:
        state = self._workbench.watcher.state
        is_home = state is not None and place.id == home_of(state.scope).id
        arrow = " " if not place.has_topics else "▾" if place.id in self._unfolded else "▸"
        indent = "  " * (place.topic.count("/") + 1) if place.topic else ""
        label = line(place.name, "bold $primary" if is_home else "" if place.scope else "italic")
        return spread(Content.assemble(indent, muted(arrow), label), muted(f"{place.count:,}"), width)
