CREATE EXTENSION IF NOT EXISTS vector;
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA vmem;


CREATE FUNCTION vmem.is_mine(owner text) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT owner = current_setting('vmem.person') OR current_setting('vmem.everyone') = 'on' $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE vmem.all_actions (
    owner text DEFAULT current_setting('vmem.person'::text) NOT NULL,
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    verb text NOT NULL COLLATE pg_catalog."C",
    noun text NOT NULL COLLATE pg_catalog."C",
    records bigint NOT NULL,
    undoable bigint NOT NULL
);


CREATE VIEW vmem.actions AS
 SELECT owner,
    seq,
    id,
    at,
    actor,
    author,
    origin,
    verb,
    noun,
    records,
    undoable
   FROM vmem.all_actions
  WHERE vmem.is_mine(owner);


CREATE SEQUENCE vmem.all_actions_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.all_actions_seq_seq OWNED BY vmem.all_actions.seq;


CREATE TABLE vmem.all_entries (
    id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    scope_id text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    priority bigint NOT NULL,
    updated bigint NOT NULL,
    details text NOT NULL
);


CREATE TABLE vmem.all_links (
    link text NOT NULL COLLATE pg_catalog."C",
    record_id text NOT NULL COLLATE pg_catalog."C"
);


CREATE TABLE vmem.all_local_state (
    owner text DEFAULT current_setting('vmem.person'::text) NOT NULL,
    area text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    expires bigint
);


CREATE TABLE vmem.all_memories (
    num bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    changed bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    scope bigint,
    home_scope_id text COLLATE pg_catalog."C",
    document_id text COLLATE pg_catalog."C",
    sameness text COLLATE pg_catalog."C",
    content_digest text COLLATE pg_catalog."C",
    kind text COLLATE pg_catalog."C",
    topic text COLLATE pg_catalog."C",
    tags text COLLATE pg_catalog."C",
    origin text COLLATE pg_catalog."C",
    created_by text COLLATE pg_catalog."C",
    importance bigint,
    pinned bigint,
    expires bigint,
    created bigint,
    updated bigint
);


CREATE SEQUENCE vmem.all_memories_num_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.all_memories_num_seq OWNED BY vmem.all_memories.num;


CREATE TABLE vmem.all_receipts (
    owner text DEFAULT current_setting('vmem.person'::text) NOT NULL,
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    scope_id text NOT NULL COLLATE pg_catalog."C",
    tokens bigint NOT NULL,
    prompt text NOT NULL,
    details text NOT NULL
);


CREATE SEQUENCE vmem.all_receipts_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.all_receipts_seq_seq OWNED BY vmem.all_receipts.seq;


CREATE TABLE vmem.all_revisions (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    record_id text NOT NULL COLLATE pg_catalog."C",
    record_type text NOT NULL COLLATE pg_catalog."C",
    parents text NOT NULL COLLATE pg_catalog."C",
    clock bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    resolves text NOT NULL COLLATE pg_catalog."C",
    undoes text COLLATE pg_catalog."C",
    fields text NOT NULL,
    imported_by text COLLATE pg_catalog."C"
);


CREATE SEQUENCE vmem.all_revisions_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.all_revisions_seq_seq OWNED BY vmem.all_revisions.seq;


CREATE TABLE vmem.all_scopes (
    num bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    owner text DEFAULT ''::text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    identity_keys text NOT NULL COLLATE pg_catalog."C",
    merged_into text COLLATE pg_catalog."C"
);


CREATE SEQUENCE vmem.all_scopes_num_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.all_scopes_num_seq OWNED BY vmem.all_scopes.num;


CREATE TABLE vmem.change_sequence (
    value bigint NOT NULL
);


CREATE TABLE vmem.claims (
    record_id text NOT NULL COLLATE pg_catalog."C",
    owner text DEFAULT current_setting('vmem.person'::text) NOT NULL
);


CREATE TABLE vmem.disputes (
    seq bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    scope_id text NOT NULL COLLATE pg_catalog."C",
    left_id text COLLATE pg_catalog."C",
    left_digest text COLLATE pg_catalog."C",
    right_id text COLLATE pg_catalog."C",
    right_digest text COLLATE pg_catalog."C",
    advice text,
    details text NOT NULL
);


CREATE SEQUENCE vmem.disputes_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE vmem.disputes_seq_seq OWNED BY vmem.disputes.seq;


CREATE VIEW vmem.entries AS
 SELECT id,
    type,
    scope_id,
    status,
    priority,
    updated,
    details
   FROM vmem.all_entries e
  WHERE (NOT (EXISTS ( SELECT 1
           FROM vmem.claims c
          WHERE ((c.record_id = e.id) AND (NOT vmem.is_mine(c.owner))))));


CREATE TABLE vmem.file_anchors (
    anchor text NOT NULL COLLATE pg_catalog."C",
    memory bigint NOT NULL
);


CREATE VIEW vmem.links AS
 SELECT link,
    record_id
   FROM vmem.all_links l
  WHERE (NOT (EXISTS ( SELECT 1
           FROM vmem.claims c
          WHERE ((c.record_id = l.record_id) AND (NOT vmem.is_mine(c.owner))))));


CREATE VIEW vmem.local_state AS
 SELECT owner,
    area,
    name,
    value,
    expires
   FROM vmem.all_local_state
  WHERE (vmem.is_mine(owner) OR (area ~~ 'shared:%'::text));


CREATE VIEW vmem.memories AS
 SELECT num,
    id,
    changed,
    state,
    scope,
    home_scope_id,
    document_id,
    sameness,
    content_digest,
    kind,
    topic,
    tags,
    origin,
    created_by,
    importance,
    pinned,
    expires,
    created,
    updated
   FROM vmem.all_memories
  WHERE ((scope IS NULL) OR (NOT (abs(scope) IN ( SELECT all_scopes.num
           FROM vmem.all_scopes
          WHERE (all_scopes.owner <> ALL (ARRAY[''::text, current_setting('vmem.person'::text)]))))));


CREATE TABLE vmem.memory_texts (
    memory bigint NOT NULL,
    text text NOT NULL,
    details text NOT NULL,
    terms text NOT NULL
);


CREATE TABLE vmem.partitions (
    num bigint NOT NULL,
    indexed_memories bigint NOT NULL,
    indexed_terms bigint NOT NULL
);


CREATE TABLE vmem.postings (
    term text NOT NULL COLLATE pg_catalog."C",
    scope bigint NOT NULL,
    memory bigint NOT NULL,
    times bigint NOT NULL,
    length bigint NOT NULL
);


CREATE TABLE vmem.receipt_lines (
    receipt_id text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    memory_id text NOT NULL COLLATE pg_catalog."C",
    details text NOT NULL
);


CREATE VIEW vmem.receipts AS
 SELECT owner,
    seq,
    id,
    at,
    scope_id,
    tokens,
    prompt,
    details
   FROM vmem.all_receipts
  WHERE vmem.is_mine(owner);


CREATE VIEW vmem.revisions AS
 SELECT seq,
    id,
    record_id,
    record_type,
    parents,
    clock,
    node,
    author,
    actor,
    action,
    resolves,
    undoes,
    fields,
    imported_by
   FROM vmem.all_revisions r
  WHERE (NOT (EXISTS ( SELECT 1
           FROM vmem.claims c
          WHERE ((c.record_id = r.record_id) AND (NOT vmem.is_mine(c.owner))))));


CREATE VIEW vmem.scopes AS
 SELECT num,
    id,
    owner,
    name,
    identity_keys,
    merged_into
   FROM vmem.all_scopes
  WHERE (owner = ANY (ARRAY[''::text, current_setting('vmem.person'::text)]));


CREATE TABLE vmem.unexamined (
    memory bigint NOT NULL
);


CREATE TABLE vmem.uses (
    memory_id text NOT NULL COLLATE pg_catalog."C",
    day bigint NOT NULL,
    times bigint NOT NULL
);


CREATE TABLE vmem.vectors (
    memory bigint NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    passage bigint NOT NULL,
    vector public.vector NOT NULL
);


CREATE TABLE vmem.vmem_version (
    value integer
);


ALTER TABLE ONLY vmem.all_actions ALTER COLUMN seq SET DEFAULT nextval('vmem.all_actions_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_memories ALTER COLUMN num SET DEFAULT nextval('vmem.all_memories_num_seq'::regclass);


ALTER TABLE ONLY vmem.all_receipts ALTER COLUMN seq SET DEFAULT nextval('vmem.all_receipts_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_revisions ALTER COLUMN seq SET DEFAULT nextval('vmem.all_revisions_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_scopes ALTER COLUMN num SET DEFAULT nextval('vmem.all_scopes_num_seq'::regclass);


ALTER TABLE ONLY vmem.disputes ALTER COLUMN seq SET DEFAULT nextval('vmem.disputes_seq_seq'::regclass);


INSERT INTO vmem.all_actions VALUES
	('first_dev', 1, '96768465aa9459114db06924ced75fff', 1790067601854, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 2, '2ff45c83a5af248d20c1e93d622cf2de', 1790067602015, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('first_dev', 3, '6f6a2523c65f43065b1fbd81a7ccf95d', 1790067602035, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 4, 'c054b74e641445ca56a008e68d95c61a', 1790067602067, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 5, '3a466433a2eace07a2ac0f32abde3e63', 1790067602089, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 6, 'feacde592ab2ea69dc7cee936871b876', 1790067602104, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 7, 'e8f0ebd8576929bb256d2e136e5cdb90', 1790067602129, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 8, 'b098ff3af0231798b021b7a5b9bba7a2', 1790067602151, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 9, 'e32aec3ff38b63f14ec817b5b3a662db', 1790067602176, 'person', 'first_dev', 'python', 'forgot', 'memory', 1, 1),
	('first_dev', 10, '2e46188d450599ff4916ba0fac8a7bf4', 1790067602184, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 11, 'acffb9a88da113b123b293cfe9e6be5b', 1790067602212, 'person', 'first_dev', 'python', 'marked unhelpful', 'memory', 1, 1),
	('first_dev', 12, '69322f5a2ea84dd50c7c7ca62c29a959', 1790067602221, 'agent', 'first_dev', 'opencode', 'saved', 'memory', 1, 1),
	('first_dev', 13, '40b9ac0c7bd1ce2e8affa95bb0328e0d', 1790067602249, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 14, 'd81c90825014a0b677e8febcc16dbbf2', 1790067602263, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('first_dev', 15, '1058ff402b00e913357a3b7ec704c63b', 1790067602279, 'person', 'first_dev', 'python', 'moved', 'memory', 1, 1),
	('first_dev', 16, '88ee3510825dc42245b9002e64a2318f', 1790067602290, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 17, 'fbe2a050ae7997648015b204f899405a', 1790067602311, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 18, '85fc99066bd5a3cda3adef3a60f61a33', 1790067602323, 'person', 'first_dev', 'python', 'merged', 'scope', 1, 1),
	('first_dev', 19, '68f0f60fa32ebedd3737d989fc927699', 1790067602335, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 20, '03b43ae67cc8c7b0b5887ab7bb68f981', 1790067602356, 'person', 'first_dev', 'python', 'purged', 'memory', 1, 1),
	('first_dev', 23, 'e681b1eec87175cc4d9cb5c7b05df0b2', 1790067602379, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 24, 'b32a8ad318ede719dc1329e15793c814', 1790067602404, 'person', 'first_dev', 'python', 'purged', 'memory', 1, 1),
	('first_dev', 26, '792814f68080e817356b3a6f40114fa7', 1790067602418, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 27, '3ea901a6ab3bc765ffa50c4f414ab827', 1790067602443, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 28, 'f077395f952eb2a164354ca2ae37b4d2', 1790067602468, 'person', 'first_dev', 'python', 'resolved', 'conflict', 1, 1),
	('first_dev', 30, '6e7ed9094f4317f414ac2d04448a00c2', 1790067602479, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 31, '7129a9e16f43550ba2d27336b49c5f2a', 1790067602495, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 32, '23c2bac2e2bfe3186a07b5e4cd4bee77', 1790067602513, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 0),
	('first_dev', 33, '1f50132c2a06f4f58c9deebf4759af57', 1790067602531, 'person', 'first_dev', 'python', 'undid: saved', 'memory', 1, 0),
	('first_dev', 34, '0dc067c4f8a6acd6c7a154ee517a8591', 1790067602682, 'person', 'first_dev', 'python', 'approved', 'candidate', 1, 1),
	('first_dev', 37, '5090761636c67290113b0a019342fc02', 1790067602696, 'person', 'first_dev', 'python', 'rejected', 'candidate', 1, 1),
	('first_dev', 39, 'cf13481d2a614c75e7ac8e4cf4f1bc69', 1790067602721, 'person', 'first_dev', 'python', 'saved', 'snapshot', 1, 1),
	('first_dev', 40, '10705b74092a25f10d1433d485cd48b6', 1790067602772, 'person', 'first_dev', 'python', 'published', 'document', 1, 1),
	('first_dev', 42, '539a57629b5a25324ca3a6b08ca695b5', 1790067602830, 'person', 'first_dev', 'python', 'saved', 'collection', 1, 1),
	('first_dev', 43, 'c35d50dfdf752e7a78022a15b279672d', 1790067602834, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 44, 'c2e802b6176203ef167516717a131f32', 1790067602898, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('first_dev', 45, '11a2d2022d520e892ed9d26292e49a1f', 1790067603030, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('first_dev', 46, 'ce3078b9b634b1c12bf3a9dc5b8e94e8', 1790067603058, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('second_dev', 47, '700be592147388b7cade5b928a2d318d', 1790067603077, 'person', 'second_dev', 'python', 'saved', 'memory', 1, 1),
	('second_dev', 48, '8787f96313ac6170b8e3d01d790a5dee', 1790067603117, 'person', 'second_dev', 'python', 'saved', 'memory', 1, 1);


INSERT INTO vmem.all_entries VALUES
	('dc2e3fb8d2dc4c2eb15abcf61f97e0db', 'decision', '', 'decided', 0, 1790067602471, '{"id":"dc2e3fb8d2dc4c2eb15abcf61f97e0db","type":"decision","scope_id":"","status":"decided","rank":0,"fields":{"status":"decided","forgotten":false,"kept":["d1da296ffe736fa1b12204e716345de0"],"about:c705002306a6c98c9bf7c7f2ab96cc92":true,"about:d1da296ffe736fa1b12204e716345de0":true},"created_at":"2026-09-22T09:00:02.471000Z","updated_at":"2026-09-22T09:00:02.471000Z"}'),
	('9711bad46fbbdbf2b03f7ff3e2cf9a6b', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 63, 1790067602607, '{"id":"9711bad46fbbdbf2b03f7ff3e2cf9a6b","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":63,"fields":{"text":"From now on, always write commit messages in the imperative.","source":"summarizer","effect":"add","kind":"preference","importance":5,"reason":"","origin":"claude-code","rank":63,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s1:s1-0":true,"quote:7a44e37e":{"text":"From now on, always write commit messages in the imperative.","role":"user","place":0,"session":"s1","message":"s1-0","at":1790000000000}},"created_at":"2026-09-22T09:00:02.607000Z","updated_at":"2026-09-22T09:00:02.607000Z"}'),
	('178a6ec31959d1d997abd7ad620a1b64', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 53, 1790067602641, '{"id":"178a6ec31959d1d997abd7ad620a1b64","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":53,"fields":{"text":"Never deploy on Fridays.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s2:s2-0":true,"quote:48751464":{"text":"Never deploy on Fridays.","role":"user","place":0,"session":"s2","message":"s2-0","at":1790000000000}},"created_at":"2026-09-22T09:00:02.641000Z","updated_at":"2026-09-22T09:00:02.641000Z"}'),
	('1f8ac6f5a9741a27ecd9b4534ef03578', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'approved', 53, 1790067602688, '{"id":"1f8ac6f5a9741a27ecd9b4534ef03578","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"approved","rank":53,"fields":{"text":"Always indent YAML with two spaces.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"approved","files":[],"cues":[],"source:session:s3:s3-0":true,"quote:7a43c3b9":{"text":"Always indent YAML with two spaces.","role":"user","place":0,"session":"s3","message":"s3-0","at":1790000000000},"became":"e123f6c45801ee547c046ae7723c05c4","about:e123f6c45801ee547c046ae7723c05c4":true},"created_at":"2026-09-22T09:00:02.676000Z","updated_at":"2026-09-22T09:00:02.688000Z"}'),
	('ecc9f87c32446666e111cd9c4f745f31', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'rejected', 53, 1790067602697, '{"id":"ecc9f87c32446666e111cd9c4f745f31","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"rejected","rank":53,"fields":{"text":"Always use pnpm, never npm.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"rejected","files":[],"cues":[],"source:session:s0:s0-0":true,"quote:343fd950":{"text":"Always use pnpm, never npm.","role":"user","place":0,"session":"s0","message":"s0-0","at":1790000000000}},"created_at":"2026-09-22T09:00:02.573000Z","updated_at":"2026-09-22T09:00:02.697000Z"}'),
	('92a48a3f4afe13d34d7de8cc8f8a9f17', 'snapshot', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067602722, '{"id":"92a48a3f4afe13d34d7de8cc8f8a9f17","type":"snapshot","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"name":"before the refactor","goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed.","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","session":"s0"},"created_at":"2026-09-22T09:00:02.722000Z","updated_at":"2026-09-22T09:00:02.722000Z"}'),
	('705beb966be39d1d5c5da3c8f842e737', 'document', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067602773, '{"id":"705beb966be39d1d5c5da3c8f842e737","type":"document","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/runbook.md","digest":"e52f3c3d590d62f354636b57d7fe984e","passages":2,"forgotten":false},"created_at":"2026-09-22T09:00:02.773000Z","updated_at":"2026-09-22T09:00:02.773000Z"}'),
	('8687558e74cb32ef1b88fa4424489fe3', 'collection', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067602831, '{"id":"8687558e74cb32ef1b88fa4424489fe3","type":"collection","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"name":"billing","query":"money","topic":"","tags":["billing"],"kinds":[],"scope":"635f2fbdffbf77c7c1a0422321142563","forgotten":false},"created_at":"2026-09-22T09:00:02.831000Z","updated_at":"2026-09-22T09:00:02.831000Z"}'),
	('7e004d16afee74863ff93fa9e00d3edb', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 53, 1790067603190, '{"id":"7e004d16afee74863ff93fa9e00d3edb","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":53,"fields":{"text":"Always answer in British English.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:t0:t0-0":true,"quote:d5271de6":{"text":"Always answer in British English.","role":"user","place":0,"session":"t0","message":"t0-0","at":1790000000000}},"created_at":"2026-09-22T09:00:03.190000Z","updated_at":"2026-09-22T09:00:03.190000Z"}');


INSERT INTO vmem.all_links VALUES
	('about:c705002306a6c98c9bf7c7f2ab96cc92', 'dc2e3fb8d2dc4c2eb15abcf61f97e0db'),
	('about:d1da296ffe736fa1b12204e716345de0', 'dc2e3fb8d2dc4c2eb15abcf61f97e0db'),
	('source:session:s1:s1-0', '9711bad46fbbdbf2b03f7ff3e2cf9a6b'),
	('source:session:s2:s2-0', '178a6ec31959d1d997abd7ad620a1b64'),
	('source:session:s3:s3-0', 'e123f6c45801ee547c046ae7723c05c4'),
	('source:session:s3:s3-0', '1f8ac6f5a9741a27ecd9b4534ef03578'),
	('about:e123f6c45801ee547c046ae7723c05c4', '1f8ac6f5a9741a27ecd9b4534ef03578'),
	('source:session:s0:s0-0', 'ecc9f87c32446666e111cd9c4f745f31'),
	('source:session:t0:t0-0', '7e004d16afee74863ff93fa9e00d3edb');


INSERT INTO vmem.all_local_state VALUES
	('first_dev', 'node', 'id', '"fa559cf20a61920cf6c2a4f6e1ebfe6c"', NULL),
	('first_dev', 'places', 'checkout:2212632:1798879416762339827', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"a96d7fe96c5cb4a61e246f1c27a506639e0aa238"}', NULL),
	('first_dev', 'places', 'checkout-at:folder:/tmp/vmem-released/shop', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"a96d7fe96c5cb4a61e246f1c27a506639e0aa238"}', NULL),
	('first_dev', 'vectors', 'searched', '"words"', NULL),
	('first_dev', 'shared:everyday-vectors', '467f408f85b37f38f534e4455b04dbf7', '"GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFMkRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyREYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoORgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBTJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEag5yRHJEckRyRHJEckRyRHJEckRGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJERgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBTJEckRyRHJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFKg5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyREYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJERgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBTJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFMkRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJERgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFKg5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyREYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5qDnJEckRyRHJEckRyRHJEckRyRHJEboQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQnjieOLoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQGBQYFBgUGBQAPBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFMkRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFLoQuhC6ELoQnji6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhAYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUADwYFBgUGBQYFBgUGBQYFBgUuhCeOLoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6EBgQGBAYEAA4GBAAOBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgYEBgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQADgYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQKDdSDyg3Ug9SD1IPUg9SD1IPKDcoN1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg9SDyg3Ug9SD1IPUg8oN1IPUg9SD1IPUg9SD1IPUg9SD1IPUg8oN1IPKDdSD1IPUg9SD1IPUg9SDyg3Ug/JEag5yRHJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRuhC6ELoQuhC6ELoQnji6ELoQnji6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgYEBgQADgYEBgQGBAYEBgQGBAAOBgQADgYEBgQGBAYEBgQGBCvDq8OiTavDok2rw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6IOq8Orw6vDq8Orw6vDq8Orw6vDq8OKDdSD1IPUg8oN1IPUg9SD1IPUg9SD1IPUg8oN1IPKDdSD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPKDcoN1IPUg9SD1IPUg8oNyg3Ug8wDjAOMA4wDjAOMA4wDgw2MA4MNjAOMA4wDjAOMA4wDgw2DDYwDgw2MA4wDjAOMA4wDjAOMA4MNjAOMA4MNjAOUw9TD1MPUw9TD1MPKTdTD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw8oO1MPUw9TD1MPUw9TD1MPUw9TD1MPUw9TD8kRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRFSD1IPUg9SDyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SDyg3Ug9SDyg3Ug8oN1IPUg9SD1IPUg9SD1IPUg9SDyg3uhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOJ44uhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhAYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhCeOJ44uhC6ELoQuhC6ELoQuhC6ELoQuhAYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRGoOckRyRHJEckRyRHJEckRyRHJERgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgAOBgQGBAYEBgQADgYEBgQGBCDC1gzgwuDC4MLWDODC4MLWDNYM4MLgwuDC4MLgwuDC4MLgTmDC4MLgwuDC1gzWDODC1gzgwuDC1gzWDNYM4ML8AzwDNM08AzTOPAM8AzwDPAM8AzwDPAM8AzwDPAM0zTTNPAM0zTwDPAM8AzwDPAM8AzTNPAM8AzwDNM00zTwDNM48AzwDNM08AzTNPAM8AzwDPAM0zTwDNM08AzwDPAM8AzwDNM08AzwDPAM8AzwDPAM8AzwDPAM8AzwDNM00zSvDog2rw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDog2iDavDog2rw6INq8Orw6vDog2rw6vDq8Orw6vDq8O1ArUCq0y1ArUCtQK1ArUCtQK1AqtMtQKrTLUCtQK1ArUCtQK1AqtMtQK1AqsNtQKATnUCtQKrTLUCqw2rTLUCroQuhC6EJ44uhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhAAOBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQADgYEBgQGBAAOBgQGBAYEBgQGBAYEBgQGBAYEAA4GBAYEBgQGBAYEAA4GBAYEBgQADgYEBgQADgYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEMkRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRqDnJEckRUg8oN1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg9SD1IPUg9SDyg3Ug9SDyg3Ug9SD1IPUg9SD1IPUg8oN1IPUg9SD1IPUg9SD1IPUg8oN1IPUg+6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhCeOLoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQrw6vDq8Orw6vDq8OiDavDq8Orw6vDq8Orw6vDq8Orw6INq8OiDavDq8Orw6vDog2iDavDog2rw6vDq8Orw6vDog6rw6vDq8Orw6vDq8Orw6vDok2rw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6JNq8Orw6vDq8Orw7JEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRADgYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYECg7Uw9TD1MPUw9TDyk3Uw9TD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw9TD1MPUw8YFBgUADwYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6EFIPUg9SD1IPUg9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPUg8oNyg3KDdSD1IPUg9SD1IPUg8oN1IPUg9SD1IPUg+6EJ44uhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJERgQADgAOBgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQGBAYEBgQGBAuDS4NLg0uDS4NLg0uDS4NDzkQNS4NLg0uDS4NLg0QNS4NLg0uDS4NLg0uDS4NLg0uDS4NLg0uDQ85Lg0uDS4NADQYDBgMGAwYDBgMGAwYDBgMGAwYDBgM/zcYDAA0GAwANAA0ADQANAA0GAwYDAA0ADQYDAA0GAwYDAA0ADQYDDoMOgwiNDoMIjQiNCI0Ogw6DDoMOgwiNDoMIjQhODoMOgwiNDoMOgw6DDoMOgwiNCI0OgwiNDoMOgwiNDoMOgxNCk0KKDZNCikyTQopMk0KKTIpMikyTQopMikyTQpNCikyTQooNk0KTQooNk0KTQpNCk0KKTJNCk0KKDYpMikyTQooNk0KTQpNCikyTQpNCk0KTQpNCk0KKDYpMk0KKDZNCk0KKTJNCk0KTQpNCikyTQopMp44TQopMk0KTQpNCooMigyKDHA4igxwNHA0igxwNIoMigyKDIoMigyKDIoMigyKDHA0cDSKDIoMcDRwNIoMigyKDHA0igyKDHA0igzxC8MzwzPDM8Mz8QvxC8I38QvxC8MzwzPxC/EL8QvxC8Mz8QvxC/ELwzPCN/EL8QvxC/EL8QvDM/EL8QvxC/ELgwuDC4MLWDNXN1gzgwuDC4MLWDODC4MLgwuDC4MLVzeDC4MLgwuDC4MLgwtXN4MLWDODC4MLgwtYM1gzWDODCy0NLQ0tDS0NDzUtDQ81LQ0PNS0NLQ0tDQ81LQ0tDQ81LQ0tDS0NDzUtDQ81DzUtDQ81LQ0PNS0NLQ0tDS0NLQ1TC1MLKTNTC1MLUwtTCyg3UwtTC1MLKTMoN1MLUwtTC1MLUwtTCyg3UwtTC1MLUwtTC1MLKDdTC1MLKTNTCykz+wn7CfsJ2DH7Cdc1+wn7CfsJ+wnYMdgx1zX7CfsJ2DH7CfsJ1zX7CfsJ+wnYMdgx1zXYMdc1+wnYMdgx2DH7CYg2rw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8OiDaINq8Orw6vDog2rw6vDq8Orw6INq8OiDYAOBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQGBAYEAA4ADgYEBgQGBAYEBgQUg9SD1IPUg9SD1IPKDdSD1IPUg9SD1IPUg8oN1IPUg9SDyg3Ug9SD1IPKDdSD1IPUg9SD1IPUg9SD1IPUg8oN1IPUg9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPUg8oN1IPKDdSD1IPUg8oN1IPUg9SD1IPUg9SD1IPUg9SD1IPKDevDok2rw6vDq8Orw6vDok2rw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8OiDqvDq8Orw6vDq8Orw6vDq8OGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOBgQGBAYEBgQGBAYEAA4ADgYEBgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYEBgQADgYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEAA4ADgYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgYEBgQADgYEBgQGBAYEAA4ADgYEBgQGBAYEBgQGBAYEBgQuAu4C4szije4C4szuAuLM4szuAuLM7gLuAuKN7gLuAu4C7gLuAu4C4szuAu4C7gLizO4C4szuAuLM7gLizO4C9Qw1DDUMPAI1DDwCPAI1DDwCPAI0zTwCPAI8AjwCNQw8AjwCPAI1DDTODw30zTwCNQw8AjwCNQw8AjwCNQw1DAVChUK8jEVCvIx8jEVChUKFQoVChUK8jHyMRUKFQryMRUKFQoVCvIxFQoVChUK8jEVChUKFQoVChUK8TXxOfIxJQv8MiUL/DIlCyULJQslCyULJQv8MvwyJQslCyUL/DL8MiULJQv8MvwyJQslCyUL/DL8MiULJQv8MvwyPDklC1AJUAkxMTExMTVQCTExUAkxMTExUAlQCVAJUAlQCTE1MTVQCVAJMTExNVAJUAlQCTExUAlQCTExMTFQCTE1yTeeOLoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQGBAYEBgQGBAYEBgQADgYEBgQGBAYEBgQGBAYEAA4GBAAOBgQGBAYEBgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6EMkRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyRHJEckRyREYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgYEAA4GBAAOBgQGBAYEBgQGBAYEAA4Ug9SDyg3Ug9SDyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg8oNyg3Ug9SD1IPUg8oN1IPUg9SD1IPUg9SD1IPUg9SD8kRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyREYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFBgUGBQYFAA8GBQYFBgUGBQYFBgUGBQYFBgUuhC6ELoQuhCeOLoQuhCeOLoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhBwNIoMcDSKDIoMigxwNIoMcDSKDIoMcDRwNIoMigxwNIoMigyKDIoMigyKDHA0igyKDIoMcDiKDIoMigxwNIoMiTKJMq8KiTKINq8KrwqvCokyrwqvCq8KrwqvCoky5jiJMokyrwqJMq8KrwqJMq8KrwqvCq8KrwqvCokyiTKvCvEL8QvDM/ELwzPxC/ELwjfDM8MzwzPxC/EL8QvDM/EL8QvCN/EL8QvxC8Mz8QvxC/EL8QvxC/EL8QvDM8Mz8QvxC/EL8QvDN8Qz8QvxC/ELwzfxC8Qz8QvxC/EL8QvEM/ELxDPEM/EL8QvxC/EL8QvxC/EL8QvxC/EL8QvDN/ELugy6DLoMugyfNLoMnzS6DLoMnji6DLoMugy6DJ80ugy6DLoMnzS6DLoMnzS6DLoMnzS6DLoMugy6DJ80ugyfNHA0igyKDIoMigxwNIoMigxwNIoMcDSKDIoMigyKDHA0igxwNIoMigyKDHA0cDSKDIoMigyKDIoMigxwOHA0igzJEckRyRHJEag5yRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRUg8oNyg3Ug9SD1IPUg9SDyg3Ug9SD1IPUg9SD1IPUg9SD1IPUg9SD1IPUg8oN1IPUg9SD1IPUg9SDyg3Ug9SD68Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6JNq8OiTavDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6IOq8Orw4YEBgQGBAYEBgQGBAYEBgQGBAAOAA4GBAYEBgQGBAYEBgQGBAAOBgQGBAYEBgQGBAYEBgQADgYEBgQGBAYEBgQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhDJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQnji6ELoQuhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhCvDq8Orw6vDq8Orw6vDq8Orw6vDq8Orw6vDq8OiDqvDq8Orw6vDq8Orw6vDq8Orw6JNq8Orw6vDok2rw6vDq8OigyKDIoMigxwNIoMcDiKDIoMcDSKDIoMigyKDIoMcDSKDHA0cDSKDIoMigxwNIoMcDSKDIoMcDSKDIoMigxwNDAKMAowCjAKMAoMNg0yDTIMNjAKMAowCjAKDDYNMjAKDTIwCgw2DTIwCjAKMAowCjAKMAoNMjAKDTIMNjAKDTJNCk0KTQopMk0KTQqeOE0KTQopMk0KKTIoNk0KTQpNCikyKTIpMig2KTJNCk0KKTJNCk0KKTJNCk0KTQpNCikyOgwiNDoMIjQ6DDoMOgw6DDoMITghOCI0Ogw6DDoMOgw6DDoMOgwiNDoMOgw6DDoMOgw6DDoMIjQ6DCI0IjQ6DJIxkjWSMbMJswmzCbMJkjGzCZIxkjGSMZIxswmSMbMJkjWSMZI1kjGzCbMJkjWSMZIxswmSMbMJkjWzCbMJswm6ELoQnji6ELoQnji6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOLoQuhC6ELoQuhC6ELoQyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEag5yRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRGoOckRyREYEBgQADgAOBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQADgYEBgQGBAYEBgQGBAYEBgQADgYEBgQGBAYEBgQGBAYEBgQADgYEBgQGBAAOBgQGBAYEAA4GBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAYEBgQGBAAOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhCeOJ44uhCeOLoQuhC6ELoQuhC6ELoQuhC6ELoQuhDJEckRyRGoOckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRyRHJEckRqDnJEckRyRHJEckRyRHJEckRyRHJEckRuhC6EJ44uhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6ELoQuhC6EJ44uhC6ELoQuhCeOIg2rw6vDq8Orw6vDq8Orw6INq8Orw6vDq8OiDavDq8OiDaINq8Orw6vDog2rw6vDq8Orw6vDq8Orw6vDq8Orw6KDIoMigxwOIoMigyKDHA4igyKDIoMigyKDIoMcDSKDHA0igyKDIoMigyKDIoMigxwNIoMigyKDIoMcDRwNIoMigyKDIoMigxwNHA0igxwNHA0igxwNIoMigyKDIoMcDSKDIoMigyKDIoMigxwNIoMigxwNIoMigyKDIoMcDRwODAOMA4wDjAODDYMNjAOMA4MNjAOMA4wDjAOMA4wDjAOMA4MNjAODDYMNjAOMA4wDjAOMA4wDjAODDYwDjAOMA5SCygzUgtSC1ILJzcoM1ILUgtSC1ILUgtSCygzKDNSCygzUgtSCygzKDNSCygzKDMoM1ILKDMnN1ILUgsoM1ILdQ11DVU1VTV1DVU1dQ11DVU1dQ11DVU1dQ11DXUNdQ1VNXUNVTV1DVU1dQ11DXUNdQ11DXUNdQ11DXUNVTV1DQ=="', NULL),
	('first_dev', 'captured', 's0', '"s0-1"', NULL),
	('first_dev', 'summaries', 'ad6dac82f68b2df8dda18bb87431d5b6', '{"id":"ad6dac82f68b2df8dda18bb87431d5b6","kind":"summary","session":"s0","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL),
	('first_dev', 'captured', 's1', '"s1-1"', NULL),
	('first_dev', 'summaries', 'd37dbdcfaa15dbc5a704323725590001', '{"id":"d37dbdcfaa15dbc5a704323725590001","kind":"summary","session":"s1","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. From now on, always write commit messages in the imperative.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL),
	('first_dev', 'captured', 's2', '"s2-1"', NULL),
	('first_dev', 'summaries', 'bf264386d427b7f4c04069a4d100c0b2', '{"id":"bf264386d427b7f4c04069a4d100c0b2","kind":"summary","session":"s2","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Never deploy on Fridays.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL),
	('first_dev', 'captured', 's3', '"s3-1"', NULL),
	('first_dev', 'summaries', '7108e1c86ed556a289573f0c0e451f35', '{"id":"7108e1c86ed556a289573f0c0e451f35","kind":"summary","session":"s3","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Always indent YAML with two spaces.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL),
	('first_dev', 'latest-summaries', '635f2fbdffbf77c7c1a0422321142563', '"7108e1c86ed556a289573f0c0e451f35"', NULL),
	('first_dev', 'capture', 'last-success', '1790067602680', NULL),
	('first_dev', 'reminders', '635f2fbdffbf77c7c1a0422321142563', 'true', 1790154002712),
	('first_dev', 'document-roots', '635f2fbdffbf77c7c1a0422321142563/docs/runbook.md', '"/tmp/vmem-released/shop/docs/runbook.md"', NULL),
	('first_dev', 'document-roots', '635f2fbdffbf77c7c1a0422321142563/docs/draft.md', '"/tmp/vmem-released/shop/docs/draft.md"', NULL),
	('first_dev', 'staged-text', '44a42871188005e042a43d245e20a56a', '[{"heading":"Draft","text":"\nGift cards never expire.","unit":"line","spans":[[1,25]],"lines":[[3,3]]}]', NULL),
	('first_dev', 'staging', '44a42871188005e042a43d245e20a56a', '{"id":"44a42871188005e042a43d245e20a56a","scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/draft.md","state":"new","at":"2026-09-22T09:00:02.805685Z","digest":"5474c78d90df529444cfb6ab2f5acd95","passages":1,"scanned":true}', NULL),
	('first_dev', 'sync', '950b6cd3b140891c0afd95814baa58f2', '{"state":{"folder":"/tmp/vmem-released/first-carrier","scopes":[],"last_sync":"2026-09-22T09:00:02.934024Z","machines":[{"file":"vmem-4f8197177f2c.json","name":"desktop","last_contact":"2026-09-22T09:00:02.913731Z","trouble":""}]},"own_file":"vmem-ebbb534ceba8.json","stamps":{"vmem-ebbb534ceba8.json":"23115/1798879419708320775","vmem-4f8197177f2c.json":"22706/1798879419691153336"},"mark":"48/48","written_at":"2026-09-22T09:00:02.933996Z","active":true}', NULL),
	('first_dev', 'sessions', 's8', '{"3fc768863712389c640b5a351b08a90f":{"content_digest":"68c96f5da81dea6a9a46f2f041d8e0c5","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"05204ec43037938fde31b9bea74ae8ab":{"content_digest":"dcf55e89af0c1745913f41098b5c446d","in_full":true,"strong":true,"scope_id":"635f2fbdffbf77c7c1a0422321142563"}}', 1792659602966),
	('first_dev', 'begun-sessions', 's8', 'true', 1792659602966),
	('first_dev', 'oriented-sessions', 's8', 'true', 1792659602966),
	('first_dev', 'sessions', 's9', '{"05204ec43037938fde31b9bea74ae8ab":{"content_digest":"dcf55e89af0c1745913f41098b5c446d","in_full":true,"strong":true,"scope_id":"635f2fbdffbf77c7c1a0422321142563"}}', 1792659602984),
	('first_dev', 'primed', '635f2fbdffbf77c7c1a0422321142563', '{"05204ec43037938fde31b9bea74ae8ab":"billing"}', 1790154003020),
	('first_dev', 'resumed', '635f2fbdffbf77c7c1a0422321142563', '"92a48a3f4afe13d34d7de8cc8f8a9f17"', 1790154003030),
	('first_dev', 'pauses', 'capture:scope:daa2ee76332821982634ec32f3222f86', '{"activity":"capture","level":"scope","target":"daa2ee76332821982634ec32f3222f86","label":"","until":"2026-10-22T09:00:03.053943Z"}', 1792659603053),
	('first_dev', 'capture-gaps', '0002b1f66c3d4cc9890743668874d41d', '{"level":"scope","target":"daa2ee76332821982634ec32f3222f86","start":"2026-09-22T09:00:03.055356Z","end":"2026-10-22T09:00:03.053943Z"}', NULL),
	('first_dev', 'pauses', 'injection:session:s7', '{"activity":"injection","level":"session","target":"s7","label":"","until":null}', NULL),
	('first_dev', 'pauses', 'capture:session:s7', '{"activity":"capture","level":"session","target":"s7","label":"","until":null}', NULL),
	('first_dev', 'capture-gaps', 'f2f3f37880d3d54015aaab7800cd5dd6', '{"level":"session","target":"s7","start":"2026-09-22T09:00:03.056949Z","end":null}', NULL),
	('first_dev', 'visits', 'last', '1790067603057', NULL),
	('first_dev', 'node', 'clock', '117313870434533376', NULL),
	('second_dev', 'node', 'id', '"5effa868923a3f788c7131f30dfb1b94"', NULL),
	('second_dev', 'vectors', 'searched', '"words"', NULL),
	('second_dev', 'places', 'checkout:2212632:1798879416762339827', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"a96d7fe96c5cb4a61e246f1c27a506639e0aa238"}', NULL),
	('second_dev', 'places', 'checkout-at:folder:/tmp/vmem-released/shop', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"a96d7fe96c5cb4a61e246f1c27a506639e0aa238"}', NULL),
	('second_dev', 'node', 'clock', '117313870442659840', NULL),
	('second_dev', 'captured', 't0', '"t0-1"', NULL),
	('second_dev', 'summaries', '234e3d5ff357b8f25627fc32e1aff4a3', '{"id":"234e3d5ff357b8f25627fc32e1aff4a3","kind":"summary","session":"t0","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Plan my sabbatical. Always answer in British English.","decisions":[],"open_steps":[],"files":[],"outcome":""},"name":""}', NULL),
	('second_dev', 'latest-summaries', '635f2fbdffbf77c7c1a0422321142563', '"234e3d5ff357b8f25627fc32e1aff4a3"', NULL),
	('second_dev', 'capture', 'last-success', '1790067603195', NULL),
	('second_dev', 'sessions', 't1', '{"3fc768863712389c640b5a351b08a90f":{"content_digest":"68c96f5da81dea6a9a46f2f041d8e0c5","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"90eae312bd96511e5ad600a4a2a28ecd":{"content_digest":"20ad745b6396dc7582b6839865462f81","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"}}', 1792659603221),
	('second_dev', 'begun-sessions', 't1', 'true', 1792659603222),
	('second_dev', 'oriented-sessions', 't1', 'true', 1792659603222),
	('second_dev', 'pauses', 'injection:session:t2', '{"activity":"injection","level":"session","target":"t2","label":"","until":null}', NULL),
	('second_dev', 'pauses', 'capture:session:t2', '{"activity":"capture","level":"session","target":"t2","label":"","until":null}', NULL),
	('second_dev', 'capture-gaps', 'bf2c22fd79370668e049a69b1c63b27a', '{"level":"session","target":"t2","start":"2026-09-22T09:00:03.227122Z","end":null}', NULL);


INSERT INTO vmem.all_memories VALUES
	(1, '05204ec43037938fde31b9bea74ae8ab', 7, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '91bb1d4b79f8999d5f7136094b01186c', 'dcf55e89af0c1745913f41098b5c446d', 'decision', 'billing/storage', '
billing
', 'python', 'person', 5, 0, NULL, 1790067601991, 1790067602016),
	(3, '3fc768863712389c640b5a351b08a90f', 10, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '64fe1a92a1bd70e9779be2bc1fd654d0', '68c96f5da81dea6a9a46f2f041d8e0c5', 'fact', '', '
', 'python', 'person', 3, 1, NULL, 1790067602052, 1790067602052),
	(4, '8a1adac7a1d9a68a8433fc890c831234', 13, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'b8fbeab92c0aa1df90edecad1da8e926', '5ddf0b0ed6be4f28333174b574f8fc01', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602075, 1790067602075),
	(5, 'f0f175973a1e56e4d52cfd577e9e8443', 16, 'live', 1, 'global', NULL, 'e0442055e9adc1f85e2cd01740def79c', 'e0442055e9adc1f85e2cd01740def79c', 'preference', '', '
', 'python', 'person', 3, 0, NULL, 1790067602091, 1790067602091),
	(6, '3248967849928ae5f0a8b4bf3c9d73f1', 19, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '4942f919a1788c5d0db8b7dc23e4df74', '4942f919a1788c5d0db8b7dc23e4df74', 'fact', '', '
', 'python', 'person', 3, 0, 1790067662104, 1790067602115, 1790067602115),
	(7, 'c022c040002446a46d68c7511367768a', 22, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '171db8894032466de384f7f322c6e584', '171db8894032466de384f7f322c6e584', 'fact', '', '
', 'python', 'person', 3, 0, 1821603602129, 1790067602139, 1790067602139),
	(8, 'd57a946a4840ae7ba91d3d355bcfcf48', 27, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'dcb6f374b48dd44d3d4b9c08948e0124', 'dcb6f374b48dd44d3d4b9c08948e0124', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602163, 1790067602177),
	(10, 'ae178c74e1ab979dcbae292024de3fa2', 31, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '3596052390089cab9ffc5c1db983699a', '3596052390089cab9ffc5c1db983699a', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602199, 1790067602213),
	(13, 'becb301af87e970e3501626ce843842f', 41, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'd55ca56f271b7073a4722610a6d3b12b', 'd55ca56f271b7073a4722610a6d3b12b', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602250, 1790067602279),
	(16, '601c5f9c5a55738cb71c9e999ffd0ac9', 50, 'live', 2, 'ff99fcb6bbc5974da70bae8c74fcfbf7', NULL, 'fc683391b612c9ca7697613a56a03ebf', 'fc683391b612c9ca7697613a56a03ebf', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602301, 1790067602301),
	(12, '48f63c08412076937bbb9552d41be6d5', 50, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '8d33ac4a0da4df6f55c9864fc1f0073a', '8d33ac4a0da4df6f55c9864fc1f0073a', 'fact', '', '
', 'opencode', 'agent', 3, 0, NULL, 1790067602231, 1790067602313),
	(17, '7b7e2ef77cb155e4896685328abb0496', 50, 'twin', 2, 'ff99fcb6bbc5974da70bae8c74fcfbf7', NULL, '8d33ac4a0da4df6f55c9864fc1f0073a', '8d33ac4a0da4df6f55c9864fc1f0073a', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602313, 1790067602313),
	(21, '7fed0b564290718c103872b90c9f065e', 55, 'gone', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(22, 'ae4b4a7579e35280619474e1964c2fea', 60, 'gone', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(23, 'd1da296ffe736fa1b12204e716345de0', 63, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '16c479c1190e5eb78510ba9df31bed4d', '16c479c1190e5eb78510ba9df31bed4d', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602431, 1790067602431),
	(24, 'c705002306a6c98c9bf7c7f2ab96cc92', 68, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '798d5262337c043b8cad0620f62a5607', '798d5262337c043b8cad0620f62a5607', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602453, 1790067602471),
	(26, 'a22357718cfe3b2fc7f4f1c94dc54683', 70, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'b8e0139c398b389123b65b8623dd63f6', 'b8e0139c398b389123b65b8623dd63f6', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602486, 1790067602486),
	(27, '650ab1c3668ed7593341dcefa27c0cf3', 73, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '32cb041563aa01979cf549f935d093bd', '32cb041563aa01979cf549f935d093bd', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602502, 1790067602502),
	(28, '14d344091d63b4933803e2a8183a42fb', 78, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'd8fcb9b95340fd3b72ac8fdcb07c7e09', 'd8fcb9b95340fd3b72ac8fdcb07c7e09', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602520, 1790067602532),
	(30, 'e123f6c45801ee547c046ae7723c05c4', 89, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '72c2f13a9c47e0b8beacab18a6730ac6', '1bf22805944cdba18f7ec1b1dc4645dc', 'preference', '', '
', 'claude-code', 'person', 4, 0, NULL, 1790067602683, 1790067602683),
	(31, 'e8e9a399d986f0ff74e82ae5cf50a7fc', 99, 'live', -2, '635f2fbdffbf77c7c1a0422321142563', '705beb966be39d1d5c5da3c8f842e737', 'e8e9a399d986f0ff74e82ae5cf50a7fc', 'bd8b5992e0dfa9dc6ce607e35e1b9c61', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067602773, 1790067602773),
	(32, '418d6a6e0656c1a52072a763397b3c47', 99, 'live', -2, '635f2fbdffbf77c7c1a0422321142563', '705beb966be39d1d5c5da3c8f842e737', '418d6a6e0656c1a52072a763397b3c47', 'eff172d2c372412b76f657e79fbae6e2', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067602773, 1790067602773),
	(35, '8ae9ecdb8290457cece793bbf56cfb73', 102, 'staged', -2, '635f2fbdffbf77c7c1a0422321142563', '44a42871188005e042a43d245e20a56a', '8ae9ecdb8290457cece793bbf56cfb73', '8cfa4b8ecc98315f34bf6b41ac3010df', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067602805, 1790067602805),
	(36, '6aee0d37dc60821b06072fa57a1355e1', 114, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '45eb2b2ea176f9940fca9935f14cd5e0', '45eb2b2ea176f9940fca9935f14cd5e0', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067602841, 1790067602899),
	(39, '1d33f55fd2b050f853f2d851a7fd5ad5', 122, 'live', 5, 'daa2ee76332821982634ec32f3222f86', NULL, '303f18079065f7e3d8a5e56c5d1821ea', '303f18079065f7e3d8a5e56c5d1821ea', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067603044, 1790067603044),
	(40, '48bfaf59dc4dc268f00a0c4f2fc90dcf', 128, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'f6e7c323a8654182424c37445da6133d', 'f6e7c323a8654182424c37445da6133d', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067603066, 1790067603066),
	(41, 'b94fb726ff471da32fbf8135be999526', 131, 'live', 6, 'global', NULL, 'f5e58cedc2741aa0877dc09dfd26a25d', 'f5e58cedc2741aa0877dc09dfd26a25d', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067603095, 1790067603095),
	(42, '90eae312bd96511e5ad600a4a2a28ecd', 136, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '20ad745b6396dc7582b6839865462f81', '20ad745b6396dc7582b6839865462f81', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067603136, 1790067603136);


INSERT INTO vmem.all_receipts VALUES
	('first_dev', 1, '0030b8fc4623e0a64619636e68802858', 1790067602950, '635f2fbdffbf77c7c1a0422321142563', 136, 'is money stored in integer cents', '{"id":"0030b8fc4623e0a64619636e68802858","at":"2026-09-22T09:00:02.950127Z","scope_id":"635f2fbdffbf77c7c1a0422321142563","scope":"shop","session":"s8","origin":"python","prompt":"","tokens":136,"budget":1000,"lines":[],"unlisted":0,"paused":false,"keyword_only":false}'),
	('first_dev', 2, '9295ae9e916f3890454c755ad36535de', 1790067602981, '635f2fbdffbf77c7c1a0422321142563', 74, 'Files: api/refunds.py', '{"id":"9295ae9e916f3890454c755ad36535de","at":"2026-09-22T09:00:02.981010Z","scope_id":"635f2fbdffbf77c7c1a0422321142563","scope":"shop","session":"s9","origin":"python","prompt":"","tokens":74,"budget":1000,"lines":[],"unlisted":0,"paused":false,"keyword_only":false}'),
	('second_dev', 3, '0392fd6e41b051476a4f05c202fabfd4', 1790067603203, '635f2fbdffbf77c7c1a0422321142563', 131, 'before my sabbatical, are releases tagged', '{"id":"0392fd6e41b051476a4f05c202fabfd4","at":"2026-09-22T09:00:03.203826Z","scope_id":"635f2fbdffbf77c7c1a0422321142563","scope":"shop","session":"t1","origin":"python","prompt":"","tokens":131,"budget":1000,"lines":[],"unlisted":0,"paused":false,"keyword_only":false}');


INSERT INTO vmem.all_revisions VALUES
	(1, 'd966bc2c681fef698fa05ec4e160927e', '635f2fbdffbf77c7c1a0422321142563', 'scope', '', 117313870363426816, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '13b20d394a13de017dc65a280431f0fd', '', NULL, '{"name":"shop"}', NULL),
	(2, 'f8969f3411f71ae10bc330a0444637bc', '635f2fbdffbf77c7c1a0422321142563', 'scope', 'd966bc2c681fef698fa05ec4e160927e', 117313870363754496, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', 'c93401d6854f2456701d285e552cceaf', '', NULL, '{"key:root:a96d7fe96c5cb4a61e246f1c27a506639e0aa238":true,"key:remote:example.com/team/shop":true}', NULL),
	(3, '9c18e90ef91c2fa914bb11c8753b3a71', '05204ec43037938fde31b9bea74ae8ab', 'memory', '', 117313870364082176, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '96768465aa9459114db06924ced75fff', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Money is stored in floats","title":"Money","kind":"decision","topic":"billing/storage","metadata":{"ticket":7},"importance":5,"files":["api/*.py"],"cues":["how are prices kept"],"tag:billing":true,"tag:old":true}', NULL),
	(4, '08a02d75eaff7fe69c4f3a36b6bd9e2e', '05204ec43037938fde31b9bea74ae8ab', 'memory', '9c18e90ef91c2fa914bb11c8753b3a71', 117313870365720576, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '2ff45c83a5af248d20c1e93d622cf2de', '', NULL, '{"text":"Money is stored in integer cents","tag:old":false}', NULL),
	(5, '94cfb524d04aca1c5c670b017b4daa2f', '3fc768863712389c640b5a351b08a90f', 'memory', '', 117313870368079872, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '6f6a2523c65f43065b1fbd81a7ccf95d', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"先迁移数据库，再部署服务","pinned":true}', NULL),
	(6, 'b4e77713fe066f7d2e5b95e93b3c1721', '8a1adac7a1d9a68a8433fc890c831234', 'memory', '', 117313870369587200, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'c054b74e641445ca56a008e68d95c61a', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Run this:\n\n```sh\nmake ''check'' \\\n  LEVEL=\"100%\"\n```"}', NULL),
	(7, '34afca69c71769b967f844559afb2b8d', 'f0f175973a1e56e4d52cfd577e9e8443', 'memory', '', 117313870370635776, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '3a466433a2eace07a2ac0f32abde3e63', '', NULL, '{"scope":"global","origin":"python","text":"I keep bees on weekends","kind":"preference"}', NULL),
	(8, '0adc58fb4cc7eed82a5929b9c7bbf9a0', '3248967849928ae5f0a8b4bf3c9d73f1', 'memory', '', 117313870372208640, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'feacde592ab2ea69dc7cee936871b876', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The freeze ends within the minute","expires":1790067662104}', NULL),
	(9, '5092ca33d37e3e286e203ee8ac4438b5', 'c022c040002446a46d68c7511367768a', 'memory', '', 117313870373781504, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'e8f0ebd8576929bb256d2e136e5cdb90', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The audit lasts a year","expires":1821603602129}', NULL),
	(10, '535884ee789585ca3bff26cf761f02c8', 'd57a946a4840ae7ba91d3d355bcfcf48', 'memory', '', 117313870375354368, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'b098ff3af0231798b021b7a5b9bba7a2', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Staging runs on the old cluster"}', NULL),
	(11, '2a65bf855dbf5c2bf1609c15a6c10a37', 'd57a946a4840ae7ba91d3d355bcfcf48', 'memory', '535884ee789585ca3bff26cf761f02c8', 117313870376271872, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'e32aec3ff38b63f14ec817b5b3a662db', '', NULL, '{"forgotten":true}', NULL),
	(12, 'bb0938d3ff7e682f2e81c2d74b258166', 'ae178c74e1ab979dcbae292024de3fa2', 'memory', '', 117313870377713664, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '2e46188d450599ff4916ba0fac8a7bf4', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Logs are somewhere"}', NULL),
	(13, 'd013d60fbc062e9ea7bcee77a68c0f62', 'ae178c74e1ab979dcbae292024de3fa2', 'memory', 'bb0938d3ff7e682f2e81c2d74b258166', 117313870378631168, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'acffb9a88da113b123b293cfe9e6be5b', '', NULL, '{"unhelpful":true}', NULL),
	(14, '9a6340dc94413e4f762ffe34bac1b80f', '48f63c08412076937bbb9552d41be6d5', 'memory', '', 117313870379810816, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'agent', '69322f5a2ea84dd50c7c7ca62c29a959', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"opencode","text":"Refunds go through the ledger"}', NULL),
	(15, '6d94e4d4af248d550ce8d721c3efa9cc', 'becb301af87e970e3501626ce843842f', 'memory', '', 117313870381056000, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '40b9ac0c7bd1ce2e8affa95bb0328e0d', '', NULL, '{"scope":"global","origin":"python","text":"Quillmark reviews slowly, so ask the lead"}', NULL),
	(16, '804eab899a03b829c56b1a5c71ce75a1', 'becb301af87e970e3501626ce843842f', 'memory', '6d94e4d4af248d550ce8d721c3efa9cc', 117313870381973504, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'd81c90825014a0b677e8febcc16dbbf2', '', NULL, '{"text":"Ask the lead for reviews"}', NULL),
	(17, 'bbc3cae24eaddf9f001b3945a72d7081', 'becb301af87e970e3501626ce843842f', 'memory', '804eab899a03b829c56b1a5c71ce75a1', 117313870382956544, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '1058ff402b00e913357a3b7ec704c63b', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563"}', NULL),
	(18, 'b6e2011f6d8904682e7cac736160e82b', 'ff99fcb6bbc5974da70bae8c74fcfbf7', 'scope', '', 117313870384201728, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '5f43701f08a64d609d337b4c57bc94c5', '', NULL, '{"name":"old-shop","key:name:old-shop":true}', NULL),
	(19, '62339d2ce65ce5671538832b7c066213', '601c5f9c5a55738cb71c9e999ffd0ac9', 'memory', '', 117313870384398336, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '88ee3510825dc42245b9002e64a2318f', '', NULL, '{"scope":"ff99fcb6bbc5974da70bae8c74fcfbf7","origin":"python","text":"Invoices are numbered by year"}', NULL),
	(20, 'd65dba7c92d886f4110a4d41a79fecb1', '7b7e2ef77cb155e4896685328abb0496', 'memory', '', 117313870385184768, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'fbe2a050ae7997648015b204f899405a', '', NULL, '{"scope":"ff99fcb6bbc5974da70bae8c74fcfbf7","origin":"python","text":"Refunds go through the ledger"}', NULL),
	(21, 'b5965000c66e991bc98a65bea2aae1a6', 'ff99fcb6bbc5974da70bae8c74fcfbf7', 'scope', 'b6e2011f6d8904682e7cac736160e82b', 117313870385905664, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '85fc99066bd5a3cda3adef3a60f61a33', '', NULL, '{"merged_into":"635f2fbdffbf77c7c1a0422321142563"}', NULL),
	(23, '40e8b4b4967a8c9c3cf7cfcc15c7463f', '7fed0b564290718c103872b90c9f065e', 'memory', '', 117313870387216384, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '68f0f60fa32ebedd3737d989fc927699', '', NULL, '{}', NULL),
	(24, '7c2f4d51994344e1db10794ecd8b30dc', '7fed0b564290718c103872b90c9f065e', 'memory', '40e8b4b4967a8c9c3cf7cfcc15c7463f', 117313870388789248, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '03b43ae67cc8c7b0b5887ab7bb68f981', '', NULL, '{"purged":true}', NULL),
	(22, '836df5e80805213db69ec8641c8ecc45', '602286ec63daf741f6d8da357253a563', 'scope', '', 117313870387085312, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '856c9173308adb16c0829ef36022fc17', '', NULL, '{}', NULL),
	(26, '393e4960cecb7db288ff740a3afdb4f9', 'ae4b4a7579e35280619474e1964c2fea', 'memory', '', 117313870390296576, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'e681b1eec87175cc4d9cb5c7b05df0b2', '', NULL, '{}', NULL),
	(28, 'c50d5ad0ff703e6fca5add4354c50e0b', 'd1da296ffe736fa1b12204e716345de0', 'memory', '', 117313870392918016, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '792814f68080e817356b3a6f40114fa7', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The cache timeout is 30 seconds"}', NULL),
	(25, '07bd11d98e0eabd88246df8cda2a3c67', '602286ec63daf741f6d8da357253a563', 'scope', '836df5e80805213db69ec8641c8ecc45', 117313870389116928, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '03b43ae67cc8c7b0b5887ab7bb68f981', '', NULL, '{"purged":true}', NULL),
	(27, '3a36e10aec0bf1fd57f0d54a6eb3aa1d', 'ae4b4a7579e35280619474e1964c2fea', 'memory', '393e4960cecb7db288ff740a3afdb4f9', 117313870391672832, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'b32a8ad318ede719dc1329e15793c814', '', NULL, '{"purged":true}', NULL),
	(29, 'd156e95954c023fe7af19189502efaa3', 'c705002306a6c98c9bf7c7f2ab96cc92', 'memory', '', 117313870394359808, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '3ea901a6ab3bc765ffa50c4f414ab827', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The cache timeout is 60 seconds"}', NULL),
	(30, '613ce6560dae1999b8e8f3107e0b98ab', 'c705002306a6c98c9bf7c7f2ab96cc92', 'memory', 'd156e95954c023fe7af19189502efaa3', 117313870395539456, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'f077395f952eb2a164354ca2ae37b4d2', '', NULL, '{"forgotten":true}', NULL),
	(31, '973fe8926e6064f5def408a29b41ecfe', 'dc2e3fb8d2dc4c2eb15abcf61f97e0db', 'decision', '', 117313870395539457, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'f077395f952eb2a164354ca2ae37b4d2', 'dc2e3fb8d2dc4c2eb15abcf61f97e0db', NULL, '{"status":"decided","forgotten":false,"kept":["d1da296ffe736fa1b12204e716345de0"],"about:c705002306a6c98c9bf7c7f2ab96cc92":true,"about:d1da296ffe736fa1b12204e716345de0":true}', NULL),
	(32, '060a58df9b3ef9e948c194b65ed9405f', 'a22357718cfe3b2fc7f4f1c94dc54683', 'memory', '', 117313870396522496, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '6e7ed9094f4317f414ac2d04448a00c2', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The API listens on port 8080"}', NULL),
	(33, '7aeb2388c7e1037169325ce6c0fa4f6b', '650ab1c3668ed7593341dcefa27c0cf3', 'memory', '', 117313870397571072, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '7129a9e16f43550ba2d27336b49c5f2a', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The API listens on port 9090"}', NULL),
	(34, 'f20228810a2ebf76f7b2e602e30c39e9', '14d344091d63b4933803e2a8183a42fb', 'memory', '', 117313870398750720, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '23c2bac2e2bfe3186a07b5e4cd4bee77', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"A save that is undone"}', NULL),
	(35, '37b14067c20808f51579649e3cb5a77c', '14d344091d63b4933803e2a8183a42fb', 'memory', 'f20228810a2ebf76f7b2e602e30c39e9', 117313870399537152, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '1f50132c2a06f4f58c9deebf4759af57', '', '23c2bac2e2bfe3186a07b5e4cd4bee77', '{"forgotten":true}', NULL),
	(36, '0725adf23cd7f58ae954e32c580961d9', 'ecc9f87c32446666e111cd9c4f745f31', 'candidate', '', 117313870402224128, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '9a69fff2eb5e986e81e4f53e8f2616d4', '', NULL, '{"text":"Always use pnpm, never npm.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s0:s0-0":true,"quote:343fd950":{"text":"Always use pnpm, never npm.","role":"user","place":0,"session":"s0","message":"s0-0","at":1790000000000}}', NULL),
	(37, '3c7da750c13c9f19bdc375cfd3f56551', '9711bad46fbbdbf2b03f7ff3e2cf9a6b', 'candidate', '', 117313870404452352, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', 'ecd9ed29a8d8b2b84151d404d2c9c4b5', '', NULL, '{"text":"From now on, always write commit messages in the imperative.","source":"summarizer","effect":"add","kind":"preference","importance":5,"reason":"","origin":"claude-code","rank":63,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s1:s1-0":true,"quote:7a44e37e":{"text":"From now on, always write commit messages in the imperative.","role":"user","place":0,"session":"s1","message":"s1-0","at":1790000000000}}', NULL),
	(38, '593a0bcedfaa7cd8955dc2c5c084766a', '178a6ec31959d1d997abd7ad620a1b64', 'candidate', '', 117313870406680576, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', 'bba5954b73e55e7cac4d83ff0f3f8a8d', '', NULL, '{"text":"Never deploy on Fridays.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s2:s2-0":true,"quote:48751464":{"text":"Never deploy on Fridays.","role":"user","place":0,"session":"s2","message":"s2-0","at":1790000000000}}', NULL),
	(39, '47de55cbd6fa9b6fe6b9aba6030f3916', '1f8ac6f5a9741a27ecd9b4534ef03578', 'candidate', '', 117313870408974336, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '4103d03991cc821ce8027b9b578fc5cb', '', NULL, '{"text":"Always indent YAML with two spaces.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:s3:s3-0":true,"quote:7a43c3b9":{"text":"Always indent YAML with two spaces.","role":"user","place":0,"session":"s3","message":"s3-0","at":1790000000000}}', NULL),
	(40, '273a38d49efdf77330a85190914b7061', 'e123f6c45801ee547c046ae7723c05c4', 'memory', '', 117313870409433088, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '0dc067c4f8a6acd6c7a154ee517a8591', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","text":"Always indent YAML with two spaces.","kind":"preference","importance":4,"source:session:s3:s3-0":true}', NULL),
	(41, 'ad961364b8deba78e2130084fb537cc8', '1f8ac6f5a9741a27ecd9b4534ef03578', 'candidate', '47de55cbd6fa9b6fe6b9aba6030f3916', 117313870409760768, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '0dc067c4f8a6acd6c7a154ee517a8591', '', NULL, '{"status":"approved","became":"e123f6c45801ee547c046ae7723c05c4","about:e123f6c45801ee547c046ae7723c05c4":true}', NULL),
	(42, '0ff3a43ba4b97c8476d195dfc990b580', 'ecc9f87c32446666e111cd9c4f745f31', 'candidate', '0725adf23cd7f58ae954e32c580961d9', 117313870410350592, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '5090761636c67290113b0a019342fc02', '', NULL, '{"status":"rejected"}', NULL),
	(43, '462d05609d2f70fd19ce3efe7b4901e9', '92a48a3f4afe13d34d7de8cc8f8a9f17', 'snapshot', '', 117313870411988992, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'cf13481d2a614c75e7ac8e4cf4f1bc69', '', NULL, '{"name":"before the refactor","goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed.","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","session":"s0"}', NULL),
	(44, 'b20e4a1076f7e8aa936ee5644fc8f6e1', '705beb966be39d1d5c5da3c8f842e737', 'document', '', 117313870415331328, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '10705b74092a25f10d1433d485cd48b6', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/runbook.md","digest":"e52f3c3d590d62f354636b57d7fe984e","passages":2,"content":[{"heading":"Runbook","text":"\nRestart the worker with supervisorctl.\n","unit":"line","spans":[[1,39]],"lines":[[3,3]]},{"heading":"Runbook › 回滚","text":"\n回滚前先备份。","unit":"line","spans":[[1,8]],"lines":[[7,7]]}],"forgotten":false}', NULL),
	(45, 'f1c715b5e169e7dd9d68ba581063261a', '8687558e74cb32ef1b88fa4424489fe3', 'collection', '', 117313870419132416, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '539a57629b5a25324ca3a6b08ca695b5', '', NULL, '{"name":"billing","query":"money","topic":"","tags":["billing"],"kinds":[],"scope":"635f2fbdffbf77c7c1a0422321142563","forgotten":false}', NULL),
	(52, 'db5e897df3c9a47c060f9efc0b4ba879', 'b94fb726ff471da32fbf8135be999526', 'memory', '', 117313870436433920, '5effa868923a3f788c7131f30dfb1b94', 'second_dev', 'person', '700be592147388b7cade5b928a2d318d', '', NULL, '{"scope":"global","origin":"python","text":"I am learning the oboe"}', NULL),
	(46, 'eae3a41d3b72ff774c06e3cf34deaf10', '6aee0d37dc60821b06072fa57a1355e1', 'memory', '', 117313870419787776, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'c35d50dfdf752e7a78022a15b279672d', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Standup is at nine"}', NULL),
	(47, '605205817f045a2976b5f53cffff0bba', '6aee0d37dc60821b06072fa57a1355e1', 'memory', 'eae3a41d3b72ff774c06e3cf34deaf10', 117313870423588864, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'c2e802b6176203ef167516717a131f32', '', NULL, '{"text":"Standup is at ten"}', NULL),
	(48, '7efee335eb84b922ef2df40645da825a', '6aee0d37dc60821b06072fa57a1355e1', 'memory', 'eae3a41d3b72ff774c06e3cf34deaf10', 117313870423130112, '2cba9bfeaf96ab4690172cf094337287', 'first_dev', 'person', '765a64e346c9b271e66d692e7aabf0f1', '', NULL, '{"text":"Standup is at eleven"}', NULL),
	(49, 'c4c8ff6e77eb81f78fa4ddc32811b320', 'daa2ee76332821982634ec32f3222f86', 'scope', '', 117313870432894976, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'system', '6c10a8a77e228b7adf2181fdfb0fb22e', '', NULL, '{"name":"blog","key:name:blog":true}', NULL),
	(50, 'f73bfb8f8ee237a50bd7f9d9117567ce', '1d33f55fd2b050f853f2d851a7fd5ad5', 'memory', '', 117313870433091584, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', '11a2d2022d520e892ed9d26292e49a1f', '', NULL, '{"scope":"daa2ee76332821982634ec32f3222f86","origin":"python","text":"The blog is static"}', NULL),
	(51, '6c14292130ccce6bb9b100be03affcd4', '48bfaf59dc4dc268f00a0c4f2fc90dcf', 'memory', '', 117313870434533376, 'fa559cf20a61920cf6c2a4f6e1ebfe6c', 'first_dev', 'person', 'ce3078b9b634b1c12bf3a9dc5b8e94e8', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The last save, for undo"}', NULL),
	(53, '75af82d903a9f0806445937f802744e5', '90eae312bd96511e5ad600a4a2a28ecd', 'memory', '', 117313870439120896, '5effa868923a3f788c7131f30dfb1b94', 'second_dev', 'person', '8787f96313ac6170b8e3d01d790a5dee', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Releases are tagged"}', NULL),
	(54, '7c765248421e38a2890951319138c6e4', '7e004d16afee74863ff93fa9e00d3edb', 'candidate', '', 117313870442659840, '5effa868923a3f788c7131f30dfb1b94', 'second_dev', 'system', '83becaa5811595938c3f8b282675af2b', '', NULL, '{"text":"Always answer in British English.","source":"summarizer","effect":"add","kind":"preference","importance":4,"reason":"","origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","files":[],"cues":[],"source:session:t0:t0-0":true,"quote:d5271de6":{"text":"Always answer in British English.","role":"user","place":0,"session":"t0","message":"t0-0","at":1790000000000}}', NULL);


INSERT INTO vmem.all_scopes VALUES
	(1, 'global', 'first_dev', 'global', '[]', NULL),
	(2, '635f2fbdffbf77c7c1a0422321142563', '', 'shop', '["remote:example.com/team/shop","root:a96d7fe96c5cb4a61e246f1c27a506639e0aa238"]', NULL),
	(3, 'ff99fcb6bbc5974da70bae8c74fcfbf7', '', 'old-shop', '["name:old-shop"]', '635f2fbdffbf77c7c1a0422321142563'),
	(5, 'daa2ee76332821982634ec32f3222f86', '', 'blog', '["name:blog"]', NULL),
	(6, 'global', 'second_dev', 'global', '[]', NULL);


INSERT INTO vmem.change_sequence VALUES
	(141);


INSERT INTO vmem.claims VALUES
	('f0f175973a1e56e4d52cfd577e9e8443', 'first_dev'),
	('ecc9f87c32446666e111cd9c4f745f31', 'first_dev'),
	('9711bad46fbbdbf2b03f7ff3e2cf9a6b', 'first_dev'),
	('178a6ec31959d1d997abd7ad620a1b64', 'first_dev'),
	('1f8ac6f5a9741a27ecd9b4534ef03578', 'first_dev'),
	('b94fb726ff471da32fbf8135be999526', 'second_dev'),
	('7e004d16afee74863ff93fa9e00d3edb', 'second_dev');


INSERT INTO vmem.disputes VALUES
	(1, 'dc2e3fb8d2dc4c2eb15abcf61f97e0db', 'disagree', '', 'c705002306a6c98c9bf7c7f2ab96cc92', '798d5262337c043b8cad0620f62a5607', 'd1da296ffe736fa1b12204e716345de0', '16c479c1190e5eb78510ba9df31bed4d', NULL, '{"id":"dc2e3fb8d2dc4c2eb15abcf61f97e0db","kind":"disagree","reason":"the numbers differ: 30 seconds and 60 seconds","parties":[{"memory_id":"c705002306a6c98c9bf7c7f2ab96cc92","content_digest":"798d5262337c043b8cad0620f62a5607"},{"memory_id":"d1da296ffe736fa1b12204e716345de0","content_digest":"16c479c1190e5eb78510ba9df31bed4d"}],"scope_id":"","details":{},"advice":null}'),
	(2, '01283f4c9fe1f780281bbbb2273e92f7', 'disagree', '', '650ab1c3668ed7593341dcefa27c0cf3', '32cb041563aa01979cf549f935d093bd', 'a22357718cfe3b2fc7f4f1c94dc54683', 'b8e0139c398b389123b65b8623dd63f6', NULL, '{"id":"01283f4c9fe1f780281bbbb2273e92f7","kind":"disagree","reason":"the numbers differ: 8080 and 9090","parties":[{"memory_id":"650ab1c3668ed7593341dcefa27c0cf3","content_digest":"32cb041563aa01979cf549f935d093bd"},{"memory_id":"a22357718cfe3b2fc7f4f1c94dc54683","content_digest":"b8e0139c398b389123b65b8623dd63f6"}],"scope_id":"","details":{},"advice":null}'),
	(3, '19ecd037b0757dc8a0fc3a8f8ef3764e', 'edit', '', '6aee0d37dc60821b06072fa57a1355e1', NULL, NULL, NULL, NULL, '{"id":"19ecd037b0757dc8a0fc3a8f8ef3764e","kind":"edit","reason":"both changed its text","parties":[{"memory_id":"6aee0d37dc60821b06072fa57a1355e1","content_digest":null}],"scope_id":"","details":{"of":"6aee0d37dc60821b06072fa57a1355e1"},"advice":null}');


INSERT INTO vmem.file_anchors VALUES
	('api/*.py', 1);


INSERT INTO vmem.memory_texts VALUES
	(23, 'The cache timeout is 30 seconds', '{"id":"d1da296ffe736fa1b12204e716345de0","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.431000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.431000Z","version":"c50d5ad0ff703e6fca5add4354c50e0b","cues":[],"citation":null}', 'cach
timeout
30
second'),
	(1, 'Money is stored in integer cents', '{"id":"05204ec43037938fde31b9bea74ae8ab","text":"","title":"Money","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"decision","topic":"billing/storage","tags":["billing"],"metadata":{"ticket":7},"importance":5,"pinned":false,"expires_at":null,"origin":"python","files":["api/*.py"],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.991000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.016000Z","version":"08a02d75eaff7fe69c4f3a36b6bd9e2e","cues":["how are prices kept"],"citation":null}', 'money
store
integ
cent
billing/storage
bill
storag
price
kept'),
	(3, '先迁移数据库，再部署服务', '{"id":"3fc768863712389c640b5a351b08a90f","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":true,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.052000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.052000Z","version":"94cfb524d04aca1c5c670b017b4daa2f","cues":[],"citation":null}', '先迁
迁移
移数
数据
据库
先
迁
移
数
据
库
再部
部署
署服
服务
再
部
署
服
务'),
	(4, 'Run this:

```sh
make ''check'' \
  LEVEL="100%"
```', '{"id":"8a1adac7a1d9a68a8433fc890c831234","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.075000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.075000Z","version":"b4e77713fe066f7d2e5b95e93b3c1721","cues":[],"citation":null}', 'run
sh
make
check
level
100'),
	(5, 'I keep bees on weekends', '{"id":"f0f175973a1e56e4d52cfd577e9e8443","text":"","title":"","scope":"","scope_id":"global","kind":"preference","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.091000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.091000Z","version":"34afca69c71769b967f844559afb2b8d","cues":[],"citation":null}', 'keep
bee
weekend'),
	(6, 'The freeze ends within the minute', '{"id":"3248967849928ae5f0a8b4bf3c9d73f1","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":"2026-09-22T09:01:02.104000Z","origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.115000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.115000Z","version":"0adc58fb4cc7eed82a5929b9c7bbf9a0","cues":[],"citation":null}', 'freez
end
within
minut'),
	(7, 'The audit lasts a year', '{"id":"c022c040002446a46d68c7511367768a","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":"2027-09-22T09:00:02.129000Z","origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.139000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.139000Z","version":"5092ca33d37e3e286e203ee8ac4438b5","cues":[],"citation":null}', 'audit
last
year'),
	(8, 'Staging runs on the old cluster', '{"id":"d57a946a4840ae7ba91d3d355bcfcf48","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.163000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.177000Z","version":"2a65bf855dbf5c2bf1609c15a6c10a37","cues":[],"citation":null}', ''),
	(24, 'The cache timeout is 60 seconds', '{"id":"c705002306a6c98c9bf7c7f2ab96cc92","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.453000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.471000Z","version":"613ce6560dae1999b8e8f3107e0b98ab","cues":[],"citation":null}', ''),
	(10, 'Logs are somewhere', '{"id":"ae178c74e1ab979dcbae292024de3fa2","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":true,"stale":false,"created_at":"2026-09-22T09:00:02.199000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.213000Z","version":"d013d60fbc062e9ea7bcee77a68c0f62","cues":[],"citation":null}', 'log
somewher'),
	(26, 'The API listens on port 8080', '{"id":"a22357718cfe3b2fc7f4f1c94dc54683","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.486000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.486000Z","version":"060a58df9b3ef9e948c194b65ed9405f","cues":[],"citation":null}', 'api
listen
port
8080'),
	(41, 'I am learning the oboe', '{"id":"b94fb726ff471da32fbf8135be999526","text":"","title":"","scope":"","scope_id":"global","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:03.095000Z","created_by":"person","updated_at":"2026-09-22T09:00:03.095000Z","version":"db5e897df3c9a47c060f9efc0b4ba879","cues":[],"citation":null}', 'learn
obo'),
	(13, 'Ask the lead for reviews', '{"id":"becb301af87e970e3501626ce843842f","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.250000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.279000Z","version":"bbc3cae24eaddf9f001b3945a72d7081","cues":[],"citation":null}', 'ask
lead
review'),
	(16, 'Invoices are numbered by year', '{"id":"601c5f9c5a55738cb71c9e999ffd0ac9","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.301000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.301000Z","version":"62339d2ce65ce5671538832b7c066213","cues":[],"citation":null}', 'invoic
number
year'),
	(12, 'Refunds go through the ledger', '{"id":"48f63c08412076937bbb9552d41be6d5","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"opencode","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.231000Z","created_by":"agent","updated_at":"2026-09-22T09:00:02.313000Z","version":"d65dba7c92d886f4110a4d41a79fecb1","cues":[],"citation":null}', 'refund
go
ledger'),
	(17, 'Refunds go through the ledger', '{"id":"7b7e2ef77cb155e4896685328abb0496","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.313000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.313000Z","version":"d65dba7c92d886f4110a4d41a79fecb1","cues":[],"citation":null}', ''),
	(27, 'The API listens on port 9090', '{"id":"650ab1c3668ed7593341dcefa27c0cf3","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.502000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.502000Z","version":"7aeb2388c7e1037169325ce6c0fa4f6b","cues":[],"citation":null}', 'api
listen
port
9090'),
	(28, 'A save that is undone', '{"id":"14d344091d63b4933803e2a8183a42fb","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.520000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.532000Z","version":"37b14067c20808f51579649e3cb5a77c","cues":[],"citation":null}', ''),
	(30, 'Always indent YAML with two spaces.', '{"id":"e123f6c45801ee547c046ae7723c05c4","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"preference","topic":"","tags":[],"metadata":{},"importance":4,"pinned":false,"expires_at":null,"origin":"claude-code","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.683000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.683000Z","version":"273a38d49efdf77330a85190914b7061","cues":[],"citation":null}', 'alway
indent
yaml
two
space'),
	(31, 'Restart the worker with supervisorctl.', '{"id":"e8e9a399d986f0ff74e82ae5cf50a7fc","text":"","title":"Runbook","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.773000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.773000Z","version":"e8e9a399d986f0ff74e82ae5cf50a7fc","cues":[],"citation":{"document_id":"705beb966be39d1d5c5da3c8f842e737","source":"docs/runbook.md","first":3,"last":3,"unit":"line","staged":false}}', 'runbook
restart
worker
supervisorctl'),
	(32, '回滚前先备份。', '{"id":"418d6a6e0656c1a52072a763397b3c47","text":"","title":"Runbook › 回滚","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.773000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.773000Z","version":"418d6a6e0656c1a52072a763397b3c47","cues":[],"citation":{"document_id":"705beb966be39d1d5c5da3c8f842e737","source":"docs/runbook.md","first":7,"last":7,"unit":"line","staged":false}}', 'runbook
回滚
回
滚
滚前
前先
先备
备份
前
先
备
份'),
	(35, 'Gift cards never expire.', '{"id":"8ae9ecdb8290457cece793bbf56cfb73","text":"","title":"Draft","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.805685Z","created_by":"person","updated_at":"2026-09-22T09:00:02.805685Z","version":"8ae9ecdb8290457cece793bbf56cfb73","cues":[],"citation":{"document_id":"44a42871188005e042a43d245e20a56a","source":"docs/draft.md","first":3,"last":3,"unit":"line","staged":true}}', ''),
	(36, 'Standup is at ten', '{"id":"6aee0d37dc60821b06072fa57a1355e1","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:02.841000Z","created_by":"person","updated_at":"2026-09-22T09:00:02.899000Z","version":"605205817f045a2976b5f53cffff0bba","cues":[],"citation":null}', 'standup
ten'),
	(39, 'The blog is static', '{"id":"1d33f55fd2b050f853f2d851a7fd5ad5","text":"","title":"","scope":"","scope_id":"daa2ee76332821982634ec32f3222f86","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:03.044000Z","created_by":"person","updated_at":"2026-09-22T09:00:03.044000Z","version":"f73bfb8f8ee237a50bd7f9d9117567ce","cues":[],"citation":null}', 'blog
static'),
	(40, 'The last save, for undo', '{"id":"48bfaf59dc4dc268f00a0c4f2fc90dcf","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:03.066000Z","created_by":"person","updated_at":"2026-09-22T09:00:03.066000Z","version":"6c14292130ccce6bb9b100be03affcd4","cues":[],"citation":null}', 'last
save
undo'),
	(42, 'Releases are tagged', '{"id":"90eae312bd96511e5ad600a4a2a28ecd","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:03.136000Z","created_by":"person","updated_at":"2026-09-22T09:00:03.136000Z","version":"75af82d903a9f0806445937f802744e5","cues":[],"citation":null}', 'releas
tag');


INSERT INTO vmem.partitions VALUES
	(1, 1, 3),
	(3, 0, 0),
	(4, 0, 0),
	(-2, 2, 19),
	(5, 1, 2),
	(6, 1, 2),
	(2, 16, 79);


INSERT INTO vmem.postings VALUES
	('30', 2, 23, 1, 4),
	('cach', 2, 23, 1, 4),
	('second', 2, 23, 1, 4),
	('timeout', 2, 23, 1, 4),
	('8080', 2, 26, 1, 4),
	('bill', 2, 1, 2, 11),
	('billing/storage', 2, 1, 1, 11),
	('cent', 2, 1, 1, 11),
	('integ', 2, 1, 1, 11),
	('kept', 2, 1, 1, 11),
	('money', 2, 1, 2, 11),
	('price', 2, 1, 1, 11),
	('storag', 2, 1, 1, 11),
	('store', 2, 1, 1, 11),
	('先', 2, 3, 1, 20),
	('先迁', 2, 3, 1, 20),
	('再', 2, 3, 1, 20),
	('再部', 2, 3, 1, 20),
	('务', 2, 3, 1, 20),
	('库', 2, 3, 1, 20),
	('据', 2, 3, 1, 20),
	('据库', 2, 3, 1, 20),
	('数', 2, 3, 1, 20),
	('数据', 2, 3, 1, 20),
	('服', 2, 3, 1, 20),
	('服务', 2, 3, 1, 20),
	('移', 2, 3, 1, 20),
	('移数', 2, 3, 1, 20),
	('署', 2, 3, 1, 20),
	('署服', 2, 3, 1, 20),
	('迁', 2, 3, 1, 20),
	('迁移', 2, 3, 1, 20),
	('部', 2, 3, 1, 20),
	('部署', 2, 3, 1, 20),
	('100', 2, 4, 1, 6),
	('check', 2, 4, 1, 6),
	('level', 2, 4, 1, 6),
	('make', 2, 4, 1, 6),
	('run', 2, 4, 1, 6),
	('sh', 2, 4, 1, 6),
	('bee', 1, 5, 1, 3),
	('keep', 1, 5, 1, 3),
	('weekend', 1, 5, 1, 3),
	('end', 2, 6, 1, 4),
	('freez', 2, 6, 1, 4),
	('minut', 2, 6, 1, 4),
	('within', 2, 6, 1, 4),
	('audit', 2, 7, 1, 3),
	('last', 2, 7, 1, 3),
	('year', 2, 7, 1, 3),
	('api', 2, 26, 1, 4),
	('listen', 2, 26, 1, 4),
	('port', 2, 26, 1, 4),
	('9090', 2, 27, 1, 4),
	('api', 2, 27, 1, 4),
	('listen', 2, 27, 1, 4),
	('log', 2, 10, 1, 2),
	('somewher', 2, 10, 1, 2),
	('port', 2, 27, 1, 4),
	('alway', 2, 30, 1, 5),
	('indent', 2, 30, 1, 5),
	('space', 2, 30, 1, 5),
	('two', 2, 30, 1, 5),
	('yaml', 2, 30, 1, 5),
	('restart', -2, 31, 1, 4),
	('runbook', -2, 31, 1, 4),
	('runbook', -2, 32, 1, 15),
	('ask', 2, 13, 1, 3),
	('lead', 2, 13, 1, 3),
	('review', 2, 13, 1, 3),
	('supervisorctl', -2, 31, 1, 4),
	('worker', -2, 31, 1, 4),
	('份', -2, 32, 1, 15),
	('先', -2, 32, 1, 15),
	('先备', -2, 32, 1, 15),
	('前', -2, 32, 1, 15),
	('go', 2, 12, 1, 3),
	('invoic', 2, 16, 1, 3),
	('ledger', 2, 12, 1, 3),
	('number', 2, 16, 1, 3),
	('refund', 2, 12, 1, 3),
	('year', 2, 16, 1, 3),
	('前先', -2, 32, 1, 15),
	('回', -2, 32, 2, 15),
	('回滚', -2, 32, 2, 15),
	('备', -2, 32, 1, 15),
	('备份', -2, 32, 1, 15),
	('滚', -2, 32, 2, 15),
	('滚前', -2, 32, 1, 15),
	('standup', 2, 36, 1, 2),
	('ten', 2, 36, 1, 2),
	('blog', 5, 39, 1, 2),
	('static', 5, 39, 1, 2),
	('last', 2, 40, 1, 3),
	('save', 2, 40, 1, 3),
	('undo', 2, 40, 1, 3),
	('learn', 6, 41, 1, 2),
	('obo', 6, 41, 1, 2),
	('releas', 2, 42, 1, 2),
	('tag', 2, 42, 1, 2);


INSERT INTO vmem.receipt_lines VALUES
	('0030b8fc4623e0a64619636e68802858', 0, '3fc768863712389c640b5a351b08a90f', '{"memory_id":"3fc768863712389c640b5a351b08a90f","version":"94cfb524d04aca1c5c670b017b4daa2f","why":"pinned","strength":null,"tokens":21,"tier":"pinned","held_back":null,"kind":"memory"}'),
	('0030b8fc4623e0a64619636e68802858', 1, '05204ec43037938fde31b9bea74ae8ab', '{"memory_id":"05204ec43037938fde31b9bea74ae8ab","version":"08a02d75eaff7fe69c4f3a36b6bd9e2e","why":"keyword 1st (money, stored, integer, cents), meaning 1st (cosine 1.00)","strength":"strong","tokens":21,"tier":"relevant","held_back":null,"kind":"memory"}'),
	('0030b8fc4623e0a64619636e68802858', 2, '7108e1c86ed556a289573f0c0e451f35', '{"memory_id":"7108e1c86ed556a289573f0c0e451f35","version":"","why":"the latest summary","strength":null,"tokens":27,"tier":"pointer","held_back":null,"kind":"summary"}'),
	('0030b8fc4623e0a64619636e68802858', 3, '92a48a3f4afe13d34d7de8cc8f8a9f17', '{"memory_id":"92a48a3f4afe13d34d7de8cc8f8a9f17","version":"","why":"the latest snapshot","strength":null,"tokens":18,"tier":"pointer","held_back":null,"kind":"snapshot"}'),
	('0030b8fc4623e0a64619636e68802858', 4, '3248967849928ae5f0a8b4bf3c9d73f1', '{"memory_id":"3248967849928ae5f0a8b4bf3c9d73f1","version":"0adc58fb4cc7eed82a5929b9c7bbf9a0","why":"meaning 2nd (cosine 0.41)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}'),
	('0030b8fc4623e0a64619636e68802858', 5, 'e123f6c45801ee547c046ae7723c05c4', '{"memory_id":"e123f6c45801ee547c046ae7723c05c4","version":"273a38d49efdf77330a85190914b7061","why":"meaning 3rd (cosine 0.37)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}'),
	('0030b8fc4623e0a64619636e68802858', 6, 'c022c040002446a46d68c7511367768a', '{"memory_id":"c022c040002446a46d68c7511367768a","version":"5092ca33d37e3e286e203ee8ac4438b5","why":"meaning 4th (cosine 0.24)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}'),
	('9295ae9e916f3890454c755ad36535de', 0, '05204ec43037938fde31b9bea74ae8ab', '{"memory_id":"05204ec43037938fde31b9bea74ae8ab","version":"08a02d75eaff7fe69c4f3a36b6bd9e2e","why":"about api/refunds.py","strength":"strong","tokens":23,"tier":"relevant","held_back":null,"kind":"memory"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 0, '3fc768863712389c640b5a351b08a90f', '{"memory_id":"3fc768863712389c640b5a351b08a90f","version":"94cfb524d04aca1c5c670b017b4daa2f","why":"pinned","strength":null,"tokens":21,"tier":"pinned","held_back":null,"kind":"memory"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 1, '90eae312bd96511e5ad600a4a2a28ecd', '{"memory_id":"90eae312bd96511e5ad600a4a2a28ecd","version":"75af82d903a9f0806445937f802744e5","why":"keyword 1st (releases, tagged), meaning 1st (cosine 0.82)","strength":"possible","tokens":16,"tier":"relevant","held_back":null,"kind":"memory"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 2, '234e3d5ff357b8f25627fc32e1aff4a3', '{"memory_id":"234e3d5ff357b8f25627fc32e1aff4a3","version":"","why":"the latest summary","strength":null,"tokens":27,"tier":"pointer","held_back":null,"kind":"summary"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 3, '92a48a3f4afe13d34d7de8cc8f8a9f17', '{"memory_id":"92a48a3f4afe13d34d7de8cc8f8a9f17","version":"","why":"the latest snapshot","strength":null,"tokens":18,"tier":"pointer","held_back":null,"kind":"snapshot"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 4, '3248967849928ae5f0a8b4bf3c9d73f1', '{"memory_id":"3248967849928ae5f0a8b4bf3c9d73f1","version":"0adc58fb4cc7eed82a5929b9c7bbf9a0","why":"meaning 2nd (cosine 0.58)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 5, '05204ec43037938fde31b9bea74ae8ab', '{"memory_id":"05204ec43037938fde31b9bea74ae8ab","version":"08a02d75eaff7fe69c4f3a36b6bd9e2e","why":"meaning 3rd (cosine 0.47)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}'),
	('0392fd6e41b051476a4f05c202fabfd4', 6, 'b94fb726ff471da32fbf8135be999526', '{"memory_id":"b94fb726ff471da32fbf8135be999526","version":"db5e897df3c9a47c060f9efc0b4ba879","why":"meaning 5th (cosine 0.41)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory"}');


INSERT INTO vmem.unexamined VALUES
	(16);


INSERT INTO vmem.uses VALUES
	('05204ec43037938fde31b9bea74ae8ab', 20718, 2),
	('3fc768863712389c640b5a351b08a90f', 20718, 2),
	('90eae312bd96511e5ad600a4a2a28ecd', 20718, 1);


INSERT INTO vmem.vectors VALUES
	(1, 'words', 0, '[0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.81635857,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.4083833,0.4083833,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534,0.00040797534]'),
	(1, 'words', 1, '[0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951]'),
	(3, 'words', 0, '[0.00017666623,0.00017666623,0.1768429,0.00017666623,0.00017666623,0.35350913,0.1768429,0.00017666623,0.00017666623,0.35350913,0.00017666623,0.35350913,0.00017666623,0.00017666623,0.1768429,0.1768429,0.00017666623,0.1768429,0.00017666623,0.1768429,0.1768429,0.1768429,0.00017666623,0.00017666623,0.1768429,0.00017666623,0.00017666623,0.1768429,0.00017666623,0.5301753,0.00017666623,0.1768429]'),
	(4, 'words', 0, '[0.63239145,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.31635377,0.00031603774,0.00031603774,0.00031603774,0.31635377,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.63239145,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774,0.00031603774]'),
	(5, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075]'),
	(6, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(7, 'words', 0, '[0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075]'),
	(8, 'words', 0, '[0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(10, 'words', 0, '[0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]'),
	(12, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075]'),
	(13, 'words', 0, '[0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075]'),
	(16, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075]'),
	(17, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075]'),
	(23, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(24, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.49999827,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(26, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988]'),
	(27, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988]'),
	(28, 'words', 0, '[0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951]'),
	(30, 'words', 0, '[0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565]'),
	(31, 'words', 0, '[0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(32, 'words', 0, '[0.2886749,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.2886749,0.2886749,0.0002883865,0.0002883865,0.2886749,0.0002883865,0.2886749,0.2886749,0.2886749,0.0002883865,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.2886749,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.2886749]'),
	(35, 'words', 0, '[0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656,0.44721237,0.44721237,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656]'),
	(36, 'words', 0, '[0.00070639513,0.7071015,0.00070639513,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]'),
	(39, 'words', 0, '[0.00070639513,0.00070639513,0.00070639513,0.7071015,0.00070639513,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]'),
	(40, 'words', 0, '[0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075]'),
	(41, 'words', 0, '[0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951]'),
	(42, 'words', 0, '[0.00070639513,0.00070639513,0.00070639513,0.7071015,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]');


INSERT INTO vmem.vmem_version VALUES
	(1);


SELECT pg_catalog.setval('vmem.all_actions_seq_seq', 48, true);


SELECT pg_catalog.setval('vmem.all_memories_num_seq', 42, true);


SELECT pg_catalog.setval('vmem.all_receipts_seq_seq', 3, true);


SELECT pg_catalog.setval('vmem.all_revisions_seq_seq', 54, true);


SELECT pg_catalog.setval('vmem.all_scopes_num_seq', 6, true);


SELECT pg_catalog.setval('vmem.disputes_seq_seq', 3, true);


ALTER TABLE ONLY vmem.all_actions
    ADD CONSTRAINT all_actions_id_key UNIQUE (id);


ALTER TABLE ONLY vmem.all_actions
    ADD CONSTRAINT all_actions_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY vmem.all_entries
    ADD CONSTRAINT all_entries_pkey PRIMARY KEY (id);


ALTER TABLE ONLY vmem.all_links
    ADD CONSTRAINT all_links_pkey PRIMARY KEY (link, record_id);


ALTER TABLE ONLY vmem.all_local_state
    ADD CONSTRAINT all_local_state_pkey PRIMARY KEY (area, name, owner);


ALTER TABLE ONLY vmem.all_memories
    ADD CONSTRAINT all_memories_id_key UNIQUE (id);


ALTER TABLE ONLY vmem.all_memories
    ADD CONSTRAINT all_memories_pkey PRIMARY KEY (num);


ALTER TABLE ONLY vmem.all_receipts
    ADD CONSTRAINT all_receipts_id_key UNIQUE (id);


ALTER TABLE ONLY vmem.all_receipts
    ADD CONSTRAINT all_receipts_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY vmem.all_revisions
    ADD CONSTRAINT all_revisions_id_key UNIQUE (id);


ALTER TABLE ONLY vmem.all_revisions
    ADD CONSTRAINT all_revisions_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY vmem.all_scopes
    ADD CONSTRAINT all_scopes_id_owner_key UNIQUE (id, owner);


ALTER TABLE ONLY vmem.all_scopes
    ADD CONSTRAINT all_scopes_pkey PRIMARY KEY (num);


ALTER TABLE ONLY vmem.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (record_id);


ALTER TABLE ONLY vmem.disputes
    ADD CONSTRAINT disputes_id_key UNIQUE (id);


ALTER TABLE ONLY vmem.disputes
    ADD CONSTRAINT disputes_pkey PRIMARY KEY (seq);


ALTER TABLE ONLY vmem.file_anchors
    ADD CONSTRAINT file_anchors_pkey PRIMARY KEY (anchor, memory);


ALTER TABLE ONLY vmem.memory_texts
    ADD CONSTRAINT memory_texts_pkey PRIMARY KEY (memory);


ALTER TABLE ONLY vmem.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (num);


ALTER TABLE ONLY vmem.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (term, scope, memory) INCLUDE (times, length);


ALTER TABLE ONLY vmem.receipt_lines
    ADD CONSTRAINT receipt_lines_pkey PRIMARY KEY (receipt_id, place);


ALTER TABLE ONLY vmem.unexamined
    ADD CONSTRAINT unexamined_pkey PRIMARY KEY (memory);


ALTER TABLE ONLY vmem.uses
    ADD CONSTRAINT uses_pkey PRIMARY KEY (memory_id, day);


ALTER TABLE ONLY vmem.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (memory, model, passage);


CREATE INDEX disputes_by_left ON vmem.disputes USING btree (left_id);


CREATE INDEX disputes_by_right ON vmem.disputes USING btree (right_id);


CREATE INDEX entries_by_type ON vmem.all_entries USING btree (type, status, scope_id, updated);


CREATE INDEX file_anchors_by_memory ON vmem.file_anchors USING btree (memory);


CREATE INDEX links_by_record ON vmem.all_links USING btree (record_id);


CREATE INDEX local_state_expiring ON vmem.all_local_state USING btree (expires) WHERE (expires IS NOT NULL);


CREATE INDEX memories_by_age ON vmem.all_memories USING btree (state, scope, created, num, expires);


CREATE INDEX memories_by_change ON vmem.all_memories USING btree (changed);


CREATE INDEX memories_by_document ON vmem.all_memories USING btree (document_id) WHERE (document_id IS NOT NULL);


CREATE INDEX memories_by_scope ON vmem.all_memories USING btree (state, scope);


CREATE INDEX memories_by_text ON vmem.all_memories USING btree (sameness, scope);


CREATE INDEX memories_expiring ON vmem.all_memories USING btree (expires) WHERE (expires IS NOT NULL);


CREATE INDEX memories_pinned ON vmem.all_memories USING btree (pinned, state, scope) WHERE (pinned = 1);


CREATE INDEX receipt_lines_by_memory ON vmem.receipt_lines USING btree (memory_id);


CREATE INDEX receipts_by_time ON vmem.all_receipts USING btree (at);


CREATE INDEX revisions_by_action ON vmem.all_revisions USING btree (action);


CREATE INDEX revisions_by_import ON vmem.all_revisions USING btree (imported_by) WHERE (imported_by IS NOT NULL);


CREATE INDEX revisions_by_record ON vmem.all_revisions USING btree (record_id);


ALTER TABLE ONLY vmem.receipt_lines
    ADD CONSTRAINT receipt_lines_receipt_id_fkey FOREIGN KEY (receipt_id) REFERENCES vmem.all_receipts(id) ON DELETE CASCADE;


