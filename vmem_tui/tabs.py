"""The numbered tabs. A line here gives a screen its key, its place in the header and its help."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tab:
    number: int
    title: str
    screen: str
    """`module:class`, imported when the tab is first opened."""

    @property
    def id(self) -> str:
        return self.title.lower()


TABS = (
    Tab(1, "Memories", "vmem_tui.screens.memories.screen:MemoriesScreen"),
    Tab(5, "Injections", "vmem_tui.screens.injections:InjectionsScreen"),
    Tab(7, "Health", "vmem_tui.screens.health:HealthScreen"),
)
