-- Times are milliseconds since 1970, UTC. `revisions` is the truth; the tables down to `disputes` derive from it.

CREATE TABLE all_revisions (
    seq BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    record_id TEXT COLLATE "C" NOT NULL,
    record_type TEXT COLLATE "C" NOT NULL,
    parents TEXT COLLATE "C" NOT NULL,
    clock BIGINT NOT NULL,
    node TEXT COLLATE "C" NOT NULL,
    author TEXT COLLATE "C" NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    action TEXT COLLATE "C" NOT NULL,
    resolves TEXT COLLATE "C" NOT NULL,
    undoes TEXT COLLATE "C",
    fields TEXT NOT NULL,
    imported_by TEXT COLLATE "C"
);
CREATE INDEX revisions_by_import ON all_revisions (imported_by) WHERE imported_by IS NOT NULL;
CREATE INDEX revisions_by_record ON all_revisions (record_id);
CREATE INDEX revisions_by_action ON all_revisions (action);

CREATE TABLE all_scopes (
    num BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL,
    owner TEXT NOT NULL DEFAULT '',
    name TEXT COLLATE "C" NOT NULL,
    identity_keys TEXT COLLATE "C" NOT NULL,
    merged_into TEXT COLLATE "C",
    UNIQUE (id, owner)
);

-- A scope's memories are indexed under its number, and its documents' passages under the negative.
CREATE TABLE partitions (
    num BIGINT PRIMARY KEY,
    indexed_memories BIGINT NOT NULL,
    indexed_terms BIGINT NOT NULL
);

-- Memories and passages; `scope` is the partition. Narrow, so that filtering and sorting never read the texts.
CREATE TABLE all_memories (
    num BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    changed BIGINT NOT NULL,
    state TEXT COLLATE "C" NOT NULL,
    scope BIGINT,
    home_scope_id TEXT COLLATE "C",
    document_id TEXT COLLATE "C",
    sameness TEXT COLLATE "C",
    content_digest TEXT COLLATE "C",
    kind TEXT COLLATE "C",
    topic TEXT COLLATE "C",
    tags TEXT COLLATE "C",
    origin TEXT COLLATE "C",
    created_by TEXT COLLATE "C",
    importance BIGINT,
    pinned BIGINT,
    expires BIGINT,
    created BIGINT,
    updated BIGINT
);
CREATE INDEX memories_by_change ON all_memories (changed);
CREATE INDEX memories_by_text ON all_memories (sameness, scope);
CREATE INDEX memories_by_age ON all_memories (state, scope, created, num, expires);
CREATE INDEX memories_by_scope ON all_memories (state, scope);
CREATE INDEX memories_by_document ON all_memories (document_id) WHERE document_id IS NOT NULL;
CREATE INDEX memories_pinned ON all_memories (pinned, state, scope) WHERE pinned = 1;
CREATE INDEX memories_expiring ON all_memories (expires) WHERE expires IS NOT NULL;

CREATE TABLE memory_texts (
    memory BIGINT PRIMARY KEY,
    text TEXT NOT NULL,
    details TEXT NOT NULL,
    terms TEXT NOT NULL
);

CREATE TABLE file_anchors (
    anchor TEXT COLLATE "C" NOT NULL,
    memory BIGINT NOT NULL,
    PRIMARY KEY (anchor, memory)
);
CREATE INDEX file_anchors_by_memory ON file_anchors (memory);

CREATE TABLE postings (
    term TEXT COLLATE "C" NOT NULL,
    scope BIGINT NOT NULL,
    memory BIGINT NOT NULL,
    times BIGINT NOT NULL,
    length BIGINT NOT NULL,
    PRIMARY KEY (term, scope, memory) INCLUDE (times, length)
);

CREATE TABLE vectors (
    memory BIGINT NOT NULL,
    model TEXT COLLATE "C" NOT NULL,
    passage BIGINT NOT NULL,
    vector vector NOT NULL,
    PRIMARY KEY (memory, model, passage)
);

-- Memories that have yet to be compared with their neighbours.
CREATE TABLE unexamined (memory BIGINT PRIMARY KEY);

-- Records of every other type.
CREATE TABLE all_entries (
    id TEXT COLLATE "C" PRIMARY KEY,
    type TEXT COLLATE "C" NOT NULL,
    scope_id TEXT COLLATE "C" NOT NULL,
    status TEXT COLLATE "C" NOT NULL,
    priority BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX entries_by_type ON all_entries (type, status, scope_id, updated);

CREATE TABLE all_links (
    link TEXT COLLATE "C" NOT NULL,
    record_id TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (link, record_id)
);
CREATE INDEX links_by_record ON all_links (record_id);

CREATE TABLE disputes (
    seq BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    kind TEXT COLLATE "C" NOT NULL,
    scope_id TEXT COLLATE "C" NOT NULL,
    left_id TEXT COLLATE "C",
    left_digest TEXT COLLATE "C",
    right_id TEXT COLLATE "C",
    right_digest TEXT COLLATE "C",
    advice TEXT,
    details TEXT NOT NULL
);
CREATE INDEX disputes_by_left ON disputes (left_id);
CREATE INDEX disputes_by_right ON disputes (right_id);

-- The rest is local state, which is never exported.

CREATE TABLE change_sequence (value BIGINT NOT NULL);
INSERT INTO change_sequence VALUES (0);

CREATE TABLE all_actions (
    owner TEXT NOT NULL DEFAULT current_setting('vmem.person'),
    seq BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    at BIGINT NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    author TEXT COLLATE "C" NOT NULL,
    origin TEXT COLLATE "C" NOT NULL,
    verb TEXT COLLATE "C" NOT NULL,
    noun TEXT COLLATE "C" NOT NULL,
    records BIGINT NOT NULL,
    undoable BIGINT NOT NULL
);

CREATE TABLE all_receipts (
    owner TEXT NOT NULL DEFAULT current_setting('vmem.person'),
    seq BIGSERIAL PRIMARY KEY,
    id TEXT COLLATE "C" NOT NULL UNIQUE,
    at BIGINT NOT NULL,
    scope_id TEXT COLLATE "C" NOT NULL,
    tokens BIGINT NOT NULL,
    prompt TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX receipts_by_time ON all_receipts (at);

CREATE TABLE receipt_lines (
    receipt_id TEXT COLLATE "C" NOT NULL REFERENCES all_receipts (id) ON DELETE CASCADE,
    place BIGINT NOT NULL,
    memory_id TEXT COLLATE "C" NOT NULL,
    details TEXT NOT NULL,
    PRIMARY KEY (receipt_id, place)
);
CREATE INDEX receipt_lines_by_memory ON receipt_lines (memory_id);

CREATE TABLE uses (
    memory_id TEXT COLLATE "C" NOT NULL,
    day BIGINT NOT NULL,
    times BIGINT NOT NULL,
    PRIMARY KEY (memory_id, day)
);

CREATE TABLE all_local_state (
    owner TEXT NOT NULL DEFAULT current_setting('vmem.person'),
    area TEXT COLLATE "C" NOT NULL,
    name TEXT COLLATE "C" NOT NULL,
    value TEXT NOT NULL,
    expires BIGINT,
    PRIMARY KEY (area, name, owner)
);
CREATE INDEX local_state_expiring ON all_local_state (expires) WHERE expires IS NOT NULL;

-- A person's own records: candidates, and all that is in their global scope.
CREATE TABLE claims (
    record_id TEXT COLLATE "C" PRIMARY KEY,
    owner TEXT NOT NULL DEFAULT current_setting('vmem.person')
);

-- vmem reads and writes through these views. They keep people apart; they are no defence against one of them.
CREATE FUNCTION is_mine(owner TEXT) RETURNS BOOLEAN LANGUAGE sql STABLE PARALLEL SAFE AS
    $$ SELECT owner = current_setting('vmem.person') OR current_setting('vmem.everyone') = 'on' $$;

CREATE VIEW scopes AS SELECT * FROM all_scopes WHERE owner IN ('', current_setting('vmem.person'));
CREATE VIEW memories AS SELECT * FROM all_memories WHERE scope IS NULL
    OR abs(scope) NOT IN (SELECT num FROM all_scopes WHERE owner NOT IN ('', current_setting('vmem.person')));
CREATE VIEW revisions AS SELECT * FROM all_revisions r
    WHERE NOT EXISTS (SELECT 1 FROM claims c WHERE c.record_id = r.record_id AND NOT is_mine(c.owner));
CREATE VIEW entries AS SELECT * FROM all_entries e
    WHERE NOT EXISTS (SELECT 1 FROM claims c WHERE c.record_id = e.id AND NOT is_mine(c.owner));
CREATE VIEW links AS SELECT * FROM all_links l
    WHERE NOT EXISTS (SELECT 1 FROM claims c WHERE c.record_id = l.record_id AND NOT is_mine(c.owner));
CREATE VIEW actions AS SELECT * FROM all_actions WHERE is_mine(owner);
CREATE VIEW receipts AS SELECT * FROM all_receipts WHERE is_mine(owner);
CREATE VIEW local_state AS SELECT * FROM all_local_state WHERE is_mine(owner) OR area LIKE 'shared:%';
