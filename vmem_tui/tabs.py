"""The numbered tabs. A line here gives a screen its key, its place in the header and its help."""

from msgspec import Struct

from vmem_tui.language import phrase


class Tab(Struct, frozen=True):
    number: int
    title: str
    screen: str
    """`module:class` under `screens`, imported when the tab is first opened."""

    @property
    def id(self) -> str:
        return self.title.lower()


TABS = (
    Tab(1, phrase("Memories"), "memories.screen:MemoriesScreen"),
    Tab(2, phrase("Inbox"), "inbox.screen:InboxScreen"),
    Tab(3, phrase("Conflicts"), "conflicts:ConflictsScreen"),
    Tab(4, phrase("Knowledge"), "knowledge:KnowledgeScreen"),
    Tab(5, phrase("Injections"), "injections.screen:InjectionsScreen"),
    Tab(6, phrase("Sync"), "sync.screen:SyncScreen"),
    Tab(7, phrase("Health"), "health:HealthScreen"),
    Tab(8, phrase("Tidy"), "tidy:TidyScreen"),
    Tab(9, phrase("Sessions"), "sessions:SessionsScreen"),
)
