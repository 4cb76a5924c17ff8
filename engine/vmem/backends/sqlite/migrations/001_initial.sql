-- Times are milliseconds since 1970, UTC. `revisions` is the truth; the tables down to `disputes` derive from it.

CREATE TABLE revisions (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    record_id TEXT NOT NULL,
    record_type TEXT NOT NULL,
    parents TEXT NOT NULL,
    clock INTEGER NOT NULL,
    node TEXT NOT NULL,
    author TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    resolves TEXT NOT NULL,
    undoes TEXT,
    fields TEXT NOT NULL,
    imported_by TEXT
);
CREATE INDEX revisions_by_import ON revisions (imported_by) WHERE imported_by IS NOT NULL;
CREATE INDEX revisions_by_record ON revisions (record_id);
CREATE INDEX revisions_by_action ON revisions (action);

CREATE TABLE scopes (
    num INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    identity_keys TEXT NOT NULL,
    merged_into TEXT
);
INSERT INTO scopes (id, name, identity_keys) VALUES ('global', 'global', '[]');

-- A scope's memories are indexed under its number, and its documents' passages under the negative.
CREATE TABLE partitions (
    num INTEGER PRIMARY KEY,
    indexed_memories INTEGER NOT NULL,
    indexed_terms INTEGER NOT NULL
);

-- Memories and passages; `scope` is the partition. Narrow, so that filtering and sorting never read the texts.
CREATE TABLE memories (
    num INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    changed INTEGER NOT NULL,
    state TEXT NOT NULL,
    scope INTEGER,
    home_scope_id TEXT,
    document_id TEXT,
    sameness TEXT,
    content_digest TEXT,
    kind TEXT,
    topic TEXT,
    tags TEXT,
    origin TEXT,
    created_by TEXT,
    importance INTEGER,
    pinned INTEGER,
    expires INTEGER,
    created INTEGER,
    updated INTEGER
);
CREATE INDEX memories_by_change ON memories (changed);
CREATE INDEX memories_by_text ON memories (sameness, scope);
CREATE INDEX memories_by_age ON memories (state, scope, created, num, expires);
CREATE INDEX memories_by_topic ON memories (state, scope, topic, expires);
CREATE INDEX memories_by_document ON memories (document_id) WHERE document_id IS NOT NULL;
CREATE INDEX memories_pinned ON memories (pinned, state, scope) WHERE pinned = 1;
CREATE INDEX memories_expiring ON memories (expires) WHERE expires IS NOT NULL;

CREATE TABLE memory_texts (
    memory INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    details TEXT NOT NULL,
    terms TEXT NOT NULL
);

CREATE TABLE file_anchors (
    anchor TEXT NOT NULL,
    memory INTEGER NOT NULL,
    PRIMARY KEY (anchor, memory)
) WITHOUT ROWID;
CREATE INDEX file_anchors_by_memory ON file_anchors (memory);

CREATE TABLE postings (
    term TEXT NOT NULL,
    scope INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    times INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (term, scope, memory)
) WITHOUT ROWID;

CREATE TABLE vectors (
    memory INTEGER NOT NULL,
    model TEXT NOT NULL,
    passage INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (memory, model, passage)
);

-- Memories that have yet to be compared with their neighbours.
CREATE TABLE unexamined (memory INTEGER PRIMARY KEY);

-- Records of every other type.
CREATE TABLE entries (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    scope_id TEXT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX entries_by_type ON entries (type, status, scope_id, updated);

CREATE TABLE links (
    link TEXT NOT NULL,
    record_id TEXT NOT NULL,
    PRIMARY KEY (link, record_id)
) WITHOUT ROWID;
CREATE INDEX links_by_record ON links (record_id);

CREATE TABLE disputes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    scope_id TEXT NOT NULL,
    left_id TEXT,
    left_digest TEXT,
    right_id TEXT,
    right_digest TEXT,
    advice TEXT,
    details TEXT NOT NULL
);
CREATE INDEX disputes_by_left ON disputes (left_id);
CREATE INDEX disputes_by_right ON disputes (right_id);

-- The rest is local state, which never leaves this store.

CREATE TABLE change_sequence (value INTEGER NOT NULL);
INSERT INTO change_sequence VALUES (0);

CREATE TABLE actions (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    author TEXT NOT NULL,
    origin TEXT NOT NULL,
    verb TEXT NOT NULL,
    noun TEXT NOT NULL,
    records INTEGER NOT NULL,
    undoable INTEGER NOT NULL
);

CREATE TABLE receipts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    scope_id TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX receipts_by_time ON receipts (at);

CREATE TABLE receipt_lines (
    receipt_id TEXT NOT NULL REFERENCES receipts (id) ON DELETE CASCADE,
    place INTEGER NOT NULL,
    memory_id TEXT NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (receipt_id, place)
);
CREATE INDEX receipt_lines_by_memory ON receipt_lines (memory_id);

CREATE TABLE uses (
    memory_id TEXT NOT NULL,
    day INTEGER NOT NULL,
    times INTEGER NOT NULL,
    PRIMARY KEY (memory_id, day)
) WITHOUT ROWID;

CREATE TABLE local_state (
    area TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    expires INTEGER,
    PRIMARY KEY (area, name)
);
CREATE INDEX local_state_expiring ON local_state (expires) WHERE expires IS NOT NULL;
