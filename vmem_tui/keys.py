"""Every key. Help, the footer, the palette and docs/keys.md are all drawn from these bindings."""

from msgspec import Struct
from textual.binding import Binding, BindingType

from vmem_tui.language import phrase

NO_KEY = "unbound_"
"""Starts the key of a command that only the palette runs."""


class Tab(Struct, frozen=True):
    id: str
    title: str
    screen: str
    """`module:class` under `screens`, imported when the tab is first opened."""


TABS = (
    Tab("memories", phrase("Memories"), "memories.screen:MemoriesScreen"),
    Tab("inbox", phrase("Inbox"), "inbox.screen:InboxScreen"),
    Tab("sessions", phrase("Sessions"), "sessions.screen:SessionsScreen"),
    Tab("knowledge", phrase("Docs"), "knowledge:KnowledgeScreen"),
    Tab("sync", phrase("Sync"), "sync:SyncScreen"),
    Tab("health", phrase("Health"), "health:HealthScreen"),
)


def _bind(id_: str, keys: str, hint: str, meaning: str, action: str = "") -> Binding:
    """Make a binding that runs `action_<id>` on whatever holds it, unless it names another action."""
    return Binding(keys, action or id_, hint, tooltip=meaning, id=id_)


class Group(Struct, frozen=True):
    title: str
    members: tuple[Binding, ...]
    beside: tuple["Group", ...] = ()
    """The groups that are active at the same time, with which it cannot share a key."""


def bindings(*sources: Group | Binding) -> list[BindingType]:
    """Return what a widget binds. Of two bindings that share a key, the first is tried first."""
    return [each for s in sources for each in (s.members if isinstance(s, Group) else (s,))]


GO_TO_TAB = {
    tab.id: _bind(f"tab_{tab.id}", str(number), tab.title, f"Go to {tab.title}", f"go_to('{tab.id}')")
    for number, tab in enumerate(TABS, 1)
}
INBOX_TAB, HEALTH_TAB = GO_TO_TAB["inbox"], GO_TO_TAB["health"]
_VIEWS = tuple(
    _bind(f"tab_{view}", NO_KEY + view, meaning, meaning, f"go_to('{tab}', '{view}')")
    for view, tab, meaning in (
        ("conflicts", "inbox", "Go to the conflicts in the Inbox"),
        ("tidy", "inbox", "Go to what needs tidying in the Inbox"),
        ("injections", "sessions", "Go to the newest receipt, and follow its session"),
    )
)
NEXT_PANE = _bind("next_pane", "tab", "pane", "Go to the next pane", "cycle_panes(1)")
PREVIOUS_PANE = _bind("previous_pane", "shift+tab", "pane", "Go to the previous pane", "cycle_panes(-1)")
BACK = _bind("back", "escape", "back", "Back out")
UNDO = _bind("undo", "u", "undo", "Undo your last action")
PAUSE = _bind("pause", "P", "pause", "Pause injection and capture everywhere, or resume")
PAUSE_OPTIONS = _bind("pause_options", "T", "pause…", "Pause for a time, one project or one activity")
BACKFILL = _bind("backfill", "B", "read past sessions", "Read this project's past sessions, for the Inbox")
GET_STARTED = _bind(
    "get_started", "I", "get started", "Get started: connect agents, and bring in what exists"
)
JOIN = _bind("join", "J", "join", "Join the scope that this folder's config names")
CANCEL = _bind("cancel", "ctrl+x", "cancel", "Cancel the job in progress")
NUMBERS = _bind("numbers", "number_sign", "numbers", "Show or hide the numbers and ids behind each reason")
HELP = _bind("help", "question_mark", "help", "Show the keys")
PALETTE = _bind("palette", "ctrl+p", "commands", "Open the command palette")
QUIT = _bind("quit", "q,ctrl+c,ctrl+q", "quit", "Quit", "app.quit")
EVERYWHERE = Group(
    "Everywhere",
    (
        *GO_TO_TAB.values(),
        *_VIEWS,
        *(NEXT_PANE, PREVIOUS_PANE, BACK, UNDO),
        _bind("undo_agent", "U", "undo agent", "Undo an agent's last change"),
        *(PAUSE, PAUSE_OPTIONS, BACKFILL, GET_STARTED, JOIN, CANCEL, NUMBERS, HELP, PALETTE, QUIT),
    ),
)

DOWN = _bind("down", "j,down", "down", "Down", "step(1)")
MOVING = Group(
    "Moving",
    (
        DOWN,
        _bind("up", "k,up", "up", "Up", "step(-1)"),
        _bind("page_down", "ctrl+d,pagedown", "page down", "Down a page", "page(1)"),
        _bind("page_up", "ctrl+u,pageup", "page up", "Up a page", "page(-1)"),
        _bind("top", "g,home", "top", "To the top"),
        _bind("bottom", "G,end", "bottom", "To the bottom"),
    ),
    (EVERYWHERE,),
)

EDIT = _bind("edit", "e", "edit", "Edit the memory, or the tags, kind and triggers of a selection")
TRIGGERS = _bind("triggers", "t", "triggers", "Edit when it is sent: its files, commands and errors")
ADOPT = _bind("adopt", "a", "approve", "Approve it, which makes it your rule, or confirm its guard")
SHARE = _bind("share", "o", "share", "Put it in the repository's shared file, or take it out")
FORGET = _bind("forget", "d", "forget", "Forget the memory")
RESTORE = _bind("restore", "R", "restore", "Restore a forgotten or expired memory")
PURGE = _bind("purge", "D", "purge", "Purge the memory: erase it for good")
PIN = _bind("pin", "p", "pin", "Pin or unpin: a pinned memory goes to every session")
UNHELPFUL = _bind("unhelpful", "x", "unhelpful", "Mark or unmark as unhelpful")
MOVE = _bind("move", "m", "move", "Move to another scope or topic")
COPY = _bind("copy", "y", "copy", "Copy the text")
HISTORY = _bind("history", "H", "history", "Show the history, and restore a version")
ON_A_MEMORY = Group(
    "On a memory",
    (
        EDIT,
        _bind("edit_externally", "E", "$EDITOR", "Edit the text in $EDITOR"),
        *(TRIGGERS, ADOPT, SHARE, FORGET, RESTORE, PURGE, PIN, UNHELPFUL, MOVE, COPY),
        _bind("copy_id", "Y", "copy id", "Copy the id"),
        HISTORY,
    ),
    (EVERYWHERE, MOVING),
)

OPEN = _bind("open", "enter", "open", "Open what is under the cursor")
WIDEN = _bind("widen", "w", "all scopes", "Switch between this project and all scopes")
SEARCH = _bind("search", "slash", "search", "Search this list")
NEW = _bind("new", "n", "new", "Write a new memory")
SELECT = _bind("select", "space", "select", "Select, for a bulk action")
SELECT_ALL = _bind("select_all", "asterisk,ctrl+a", "select all", "Select the whole list")
SELECT_RANGE = _bind("select_range", "v", "range", "Select the rows that the cursor passes, or stop")
_SELECTING = (SELECT, SELECT_RANGE, SELECT_ALL)
SORT = _bind("sort", "s", "sort", "Sort the list")
FILTER = _bind("filter", "f", "filter", "Filter the list")
SCOPES = _bind("scopes", "S", "scopes", "Go to the tree of scopes")
FORGOTTEN = _bind("forgotten", "F", "forgotten", "Show forgotten memories, or go back")
MEMORIES = Group(
    "Memories",
    (SEARCH, OPEN, NEW, *_SELECTING, SORT, FILTER, WIDEN, SCOPES, FORGOTTEN),
    (EVERYWHERE, MOVING, ON_A_MEMORY),
)

UNFOLD = _bind("unfold", "l,right", "topics", "Show the topics inside")
RENAME_SCOPE = _bind("rename_scope", "e", "rename", "Rename the scope or the topic")
MERGE_SCOPE = _bind("merge_scope", "m", "merge", "Merge the scope into another")
PURGE_SCOPE = _bind("purge_scope", "D", "purge", "Purge the scope: erase it for good")
TREE = Group(
    "In the tree of scopes",
    (UNFOLD, _bind("fold", "h,left", "fold", "Hide the topics"), RENAME_SCOPE, MERGE_SCOPE, PURGE_SCOPE),
    (EVERYWHERE, MOVING, MEMORIES),
)

APPROVE = _bind("approve", "a", "approve", "Approve it, or do what else is proposed")
REJECT = _bind("reject", "r", "reject", "Reject what is proposed")
EDIT_AND_APPROVE = _bind("edit_and_approve", "e", "edit", "Put it in your own words instead")
APPROVE_AS = _bind("approve_as", "A", "approve as…", "Approve it as a standing rule or as a guard")
LEND = _bind("lend", "L", "lend a model", "Choose whether vmem may use an agent's model")
MERGE_INTO = _bind("merge_into", "M", "merge into", "Merge it into an existing memory")
RESCOPE = _bind("rescope", "m", "move", "Move it to another scope")
INBOX = Group(
    "Inbox",
    (
        *(APPROVE, APPROVE_AS, REJECT, EDIT_AND_APPROVE, TRIGGERS, MERGE_INTO, RESCOPE, LEND),
        _bind("purge_candidate", "D", "purge", "Purge it with its evidence: erase it for good"),
        *(COPY, SEARCH, OPEN, *_SELECTING, FILTER, WIDEN),
    ),
    (EVERYWHERE, MOVING),
)

KEEP_LEFT = _bind("keep_left", "less_than_sign", "keep left", "Keep the left or upper side", "keep('left')")
KEEP_RIGHT = _bind(
    "keep_right", "greater_than_sign", "keep right", "Keep the right or lower side", "keep('right')"
)
KEEP_BOTH = _bind("keep_both", "equals_sign", "both", "Keep both sides", "keep('both')")
WRITE_MERGED = _bind("write_merged", "e", "merge", "Write one text in place of both")
_DECIDING = (KEEP_LEFT, KEEP_RIGHT, KEEP_BOTH, WRITE_MERGED)
ON_A_CONFLICT = Group("On a conflict", _DECIDING, (EVERYWHERE, MOVING))

FIX = _bind("fix", "a", "fix", "Apply the fix that is proposed", "approve")
TO_TIDY = Group("On a memory to tidy", (FIX, EDIT, FORGET, UNHELPFUL, HISTORY), (EVERYWHERE, MOVING))
UNREVIEWED = Group("On an unreviewed note", (REJECT,))

ADD_DOCUMENTS = _bind("add_documents", "n", "add", "Add a file or a folder of documents")
PUBLISH = _bind("publish", "a", "commit", "Commit: publish the selected staged documents, or all")
DISCARD = _bind("discard", "r", "discard", "Discard the selected staged documents, or all")
REMOVE = _bind("remove", "d", "remove", "Remove the document. Its file stays")
RESCAN = _bind("rescan", "c", "check files", "Check the files again, and stage what changed")
KNOWLEDGE = Group(
    "Docs",
    (ADD_DOCUMENTS, PUBLISH, DISCARD, REMOVE, RESCAN, SEARCH, OPEN, *_SELECTING, WIDEN),
    (EVERYWHERE, MOVING),
)

IMPORT = _bind("import", "i", "import", "Pick a file or folder, and review what it would bring")
EXPORT = _bind("export", "o", "export", "Export to a file or folder")
SET_UP_SYNC = _bind("set_up_sync", "n", "sync folder", "Add a sync folder, or change the scopes of one")
SYNC_NOW = _bind("sync_now", "c", "sync now", "Check the sync folder now")
STOP_SYNC = _bind("stop_sync", "d", "stop", "Stop syncing through a folder")
CONFIRM_PURGES = _bind("confirm_purges", "D", "purge", "Erase what other machines have purged")
RULE_FILES = _bind("rule_files", "R", "rule files", "Review this project's rule files, such as AGENTS.md")
AS_RULES = _bind("as_rules", "A", "approve", "Approve the files under review as your rules, or not")
APPLY = _bind("apply", "a", "apply", "Apply the import")
LEAVE_OUT = _bind("leave_out", "r", "leave out", "Leave the record out of the import, or put it back")
MAP_PROJECT = _bind("map_project", "m", "map", "Send one of another tool's projects to a scope")
SYNC = Group(
    "Sync",
    (
        *(IMPORT, RULE_FILES, EXPORT, SET_UP_SYNC, SYNC_NOW, STOP_SYNC, CONFIRM_PURGES),
        *(APPLY, AS_RULES, LEAVE_OUT, *_DECIDING, MAP_PROJECT, SEARCH, OPEN, *_SELECTING),
    ),
    (EVERYWHERE, MOVING),
)

PREVIEW = _bind("preview", "colon", "try a prompt", "Type a prompt and see what it would get")
SHOULD_HAVE = _bind("should_have", "plus", "should have gone in", "This should have gone in: add a trigger")
NOT_HERE = _bind("not_here", "minus", "not here", "Not here: narrow what sent the memory")
ON_A_RECEIPT = Group("On a receipt", (SHOULD_HAVE, NOT_HERE, PREVIEW), (EVERYWHERE, MOVING, ON_A_MEMORY))

CHECK_AGAIN = _bind("check_again", "c", "check again", "Run the checks again")
REEMBED = _bind("reembed", "V", "reembed", "Make every vector with the model in use, and delete the others")
CALIBRATE = _bind("calibrate", "C", "calibrate", "Derive the thresholds for the model in use")
SEND_LESS = _bind("send_less", "minus", "send it less", "Choose how to send a costly note less often")
HEALTH = Group("Health", (CHECK_AGAIN, REEMBED, CALIBRATE, SEND_LESS), (EVERYWHERE, MOVING))

REMEMBER = _bind("remember", "n", "make a memory", "Make a memory of the message")
PURGE_SESSION = _bind("purge_session", "D", "purge", "Purge the session: erase it for good")
SESSIONS = Group("Sessions", (SEARCH, OPEN, REMEMBER, COPY, PURGE_SESSION, WIDEN), (EVERYWHERE, MOVING))

SAVE = _bind("save", "ctrl+s", "save", "Save")
TO_EXTERNAL = _bind("to_external", "ctrl+o", "$EDITOR", "Go on in $EDITOR")
ACCEPT_COMPLETION = Binding("right", "cursor_right", "complete")
"""Textual's own key for an input's suggestion. It is only shown as a hint."""
EDITOR = Group("In the editor", (SAVE, TO_EXTERNAL, BACK))

REVERT = _bind("revert", "R", "restore this version", "Bring back what this version said")
UNDO_STEP = _bind("undo_step", "u", "undo this", "Undo the whole action that made this version")
VERSIONS = Group("In a history", (REVERT, UNDO_STEP, BACK), (MOVING,))

COMPLETE = _bind("complete", "tab", "complete", "Complete the path")
PATH = Group("In a path", (COMPLETE, OPEN, BACK))

YES = _bind("yes", "y", "yes", "Go ahead")
NO = _bind("no", "n", "no", "Leave it")
QUESTION = Group("In a question", (YES, NO, BACK), (MOVING,))

GROUPS = (
    *(EVERYWHERE, MOVING, MEMORIES, ON_A_MEMORY, UNREVIEWED, TREE, INBOX, ON_A_CONFLICT, TO_TIDY, SESSIONS),
    *(ON_A_RECEIPT, KNOWLEDGE, SYNC, HEALTH, EDITOR, VERSIONS, PATH, QUESTION),
)
GIVE_WAY = (
    *(SELECT_RANGE, TRIGGERS, ADOPT, APPROVE_AS, LEND, SHOULD_HAVE, NOT_HERE, FIX, REMEMBER, PURGE_SESSION),
    *(SHARE, RULE_FILES, AS_RULES, GET_STARTED, JOIN, NUMBERS, PREVIEW, SEND_LESS),
    *(GO_TO_TAB[tab] for tab in ("sessions", "sync", "health")),
)
"""Bindings whose key an older config may have given to another. The config wins."""
