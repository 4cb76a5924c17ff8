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


CREATE FUNCTION vmem.build_vector_index(digest uuid, model text, type text, dimensions integer) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'vmem', 'pg_temp'
    SET max_parallel_maintenance_workers TO '0'
    SET maintenance_work_mem TO '512MB'
    AS $$
DECLARE home TEXT := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector');
BEGIN
    EXECUTE format(
        'CREATE INDEX %I ON vectors USING hnsw ((vector::%s.%I(%s)) %s.%I) WHERE model = %L',
        'vectors_' || replace(digest::text, '-', ''), home, type, dimensions, home, type || '_ip_ops', model);
    ANALYZE vectors, all_memories;
END $$;


CREATE FUNCTION vmem.drop_vector_index(digest uuid) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'vmem', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('DROP INDEX IF EXISTS %I.%I', current_schema(), 'vectors_' || replace(digest::text, '-', ''));
END $$;


CREATE FUNCTION vmem.erase_copies(ids text[], scope_ids text[], texts text[], sentences text[], topics text[]) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'vmem', 'pg_temp'
    AS $$
DECLARE
    wholes TEXT[] := ARRAY(SELECT words FROM unnest(texts) given, spaced_words(given) words WHERE words <> ' ');
    sought JSONB := (
        SELECT jsonb_object_agg(longest, listed) FROM (
            SELECT (SELECT word FROM string_to_table(words, ' ') word ORDER BY length(word) DESC LIMIT 1), jsonb_agg(words)
            FROM unnest(sentences) given, spaced_words(given) words WHERE length(words) >= 8 GROUP BY 1
        ) grouped (longest, listed));
    records TEXT[];
    names TEXT[];
    keys TEXT[];
    unstaged TEXT[];
    passages BIGINT[];
BEGIN
    ids := ARRAY(SELECT unnest(ids) EXCEPT SELECT record_id FROM claims EXCEPT SELECT 'global');
    scope_ids := array_remove(scope_ids, 'global');
    DELETE FROM withheld_fields WHERE revision_id IN (SELECT id FROM all_revisions WHERE record_id = ANY(ids));
    DELETE FROM disputes WHERE left_id = ANY(ids) OR right_id = ANY(ids);

    records := ARRAY(
        SELECT e.id FROM all_entries e JOIN claims c ON c.record_id = e.id
        WHERE NOT is_mine(c.owner) AND (
            e.scope_id = ANY(scope_ids)
            OR e.id IN (SELECT record_id FROM all_links JOIN unnest(ids) given ON link = 'about:' || given)
            OR CASE WHEN e.type IN ('candidate', 'snapshot') THEN quotes(e.details, sought)
                OR spaced_words(parsed(e.details) #>> '{fields,text}') = ANY(wholes) END));
    UPDATE all_revisions SET fields = '{}' WHERE record_id = ANY(records);
    INSERT INTO all_revisions (id, record_id, record_type, parents, clock, node, author, actor, action, resolves, fields)
        SELECT DISTINCT ON (r.record_id)
            replace(gen_random_uuid()::text, '-', ''), r.record_id, record_type, r.id, clock + 1, node, author, 'system',
            replace(gen_random_uuid()::text, '-', ''), '', (
                SELECT '{"purged": true}' || coalesce(jsonb_object_agg(link, true), '{}')
                FROM all_links l WHERE l.record_id = r.record_id AND starts_with(link, 'source:'))
        FROM all_revisions r WHERE r.record_id = ANY(records) ORDER BY r.record_id, clock DESC;
    DELETE FROM all_links WHERE record_id = ANY(records) AND NOT starts_with(link, 'source:');
    DELETE FROM all_entries WHERE id = ANY(records);

    names := ids || records || scope_ids || ARRAY(
        SELECT 'session:' || split_part(link, ':', 3) FROM all_links
        WHERE record_id = ANY(ids || records) AND starts_with(link, 'source:session:'));
    WITH erased AS (
        DELETE FROM all_local_state WHERE NOT is_mine(owner) AND about IS DISTINCT FROM '' AND (
            EXISTS (SELECT FROM string_to_table(about, E'\n') named WHERE named IN (SELECT unnest(names)))
            OR quotes(value, sought))
        RETURNING area, name)
    SELECT array_agg(name), array_agg(name) FILTER (WHERE area = 'staged-text') INTO keys, unstaged FROM erased;

    WITH erased AS (
        DELETE FROM all_local_state WHERE NOT is_mine(owner) AND CASE WHEN area = 'staging' THEN
            name = ANY(ids || unstaged) OR parsed(value) ->> 'scope' = ANY(scope_ids) END
        RETURNING name)
    SELECT array_agg(name) INTO unstaged FROM erased;
    DELETE FROM all_local_state WHERE NOT is_mine(owner) AND area = 'staged-text' AND name = ANY(unstaged);
    passages := ARRAY(SELECT num FROM all_memories WHERE state = 'staged' AND document_id = ANY(unstaged));
    DELETE FROM disputes d USING all_memories m WHERE m.num = ANY(passages) AND m.id IN (d.left_id, d.right_id);
    DELETE FROM memory_texts WHERE memory = ANY(passages);
    DELETE FROM vectors WHERE memory = ANY(passages);
    DELETE FROM all_memories WHERE num = ANY(passages);

    DELETE FROM all_receipts WHERE NOT is_mine(owner) AND (scope_id = ANY(scope_ids) OR quotes(details, sought));
    UPDATE all_receipts SET prompt = ''
        WHERE NOT is_mine(owner) AND (quotes(to_json(prompt)::text, sought) OR spaced_words(prompt) = ANY(wholes));
    DELETE FROM receipt_lines l USING all_receipts r WHERE r.id = l.receipt_id AND NOT is_mine(r.owner) AND (
        l.memory_id IN (SELECT unnest(names || keys)) OR quotes(l.details, sought)
        OR l.memory_id = 'topics' AND EXISTS (
            SELECT FROM unnest(topics) topic WHERE strpos(parsed(l.details) ->> 'text', topic) > 0));
END $$;


CREATE FUNCTION vmem.is_mine(owner text) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (owner = current_setting('vmem.owner'::text));


CREATE FUNCTION vmem.is_own_role(owner text) RETURNS boolean
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN starts_with(owner, (quote_ident((SESSION_USER)::text) || '/'::text));


CREATE FUNCTION vmem.parsed(value text) RETURNS jsonb
    LANGUAGE sql IMMUTABLE
    RETURN (replace(value, '\u0000'::text, '\u0020'::text))::jsonb;


CREATE FUNCTION vmem.spaced_words(words text) RETURNS text
    LANGUAGE sql STABLE
    RETURN regexp_replace(((' '::text || regexp_replace(lower((words COLLATE "default")), '[^\x01-\x7f]'::text, ' \& '::text, 'g'::text)) || ' '::text), '[\x01-/:-@\[-`{-\x7f\u00a0-\u00bf\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]+'::text, ' '::text, 'g'::text);


CREATE FUNCTION vmem.quotes(value text, sentences jsonb) RETURNS boolean
    LANGUAGE sql STABLE STRICT
    RETURN CASE WHEN ((pg_column_size(sentences) > 10000) OR (EXISTS (SELECT FROM jsonb_object_keys(quotes.sentences) word(word) WHERE (strpos(lower(quotes.value), word.word) > 0)))) THEN (EXISTS (SELECT FROM jsonb_path_query(vmem.parsed(quotes.value), 'strict $.**?(@.type() == "string")'::jsonpath) string(string), LATERAL (SELECT vmem.spaced_words((string.string #>> '{}'::text[])) AS spaced_words OFFSET 0) spaced(words), LATERAL (SELECT DISTINCT string_to_table(spaced.words, ' '::text) AS string_to_table) split(word), LATERAL jsonb_array_elements_text((quotes.sentences -> split.word)) sentence(value) WHERE (strpos(spaced.words, sentence.value) > 0))) ELSE NULL::boolean END;


CREATE FUNCTION vmem.withhold(revision text, shown text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'vmem', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO withheld_fields
        SELECT r.id, coalesce(a.owner, current_setting('vmem.owner')), r.fields
        FROM all_revisions r LEFT JOIN all_actions a ON a.id = coalesce(r.imported_by, r.action)
        WHERE r.id = revision AND r.fields <> shown AND NOT EXISTS (SELECT FROM claims c WHERE c.record_id = r.record_id)
        ON CONFLICT DO NOTHING;
    UPDATE all_revisions r SET fields = shown
        WHERE r.id = revision AND r.fields <> shown AND NOT EXISTS (SELECT FROM claims c WHERE c.record_id = r.record_id);
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE vmem.all_actions (
    owner text DEFAULT current_setting('vmem.owner'::text) NOT NULL,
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


CREATE VIEW vmem.actions WITH (security_invoker='true') AS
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
    owner text DEFAULT current_setting('vmem.owner'::text) NOT NULL,
    area text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    expires bigint,
    about text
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
    owner text DEFAULT current_setting('vmem.owner'::text) NOT NULL,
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
    merged_into text COLLATE pg_catalog."C",
    CONSTRAINT all_scopes_check CHECK (((id = 'global'::text) = (owner <> ''::text)))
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
    owner text DEFAULT current_setting('vmem.owner'::text) NOT NULL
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


CREATE VIEW vmem.entries WITH (security_invoker='true') AS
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


CREATE VIEW vmem.links WITH (security_invoker='true') AS
 SELECT link,
    record_id
   FROM vmem.all_links l
  WHERE (NOT (EXISTS ( SELECT 1
           FROM vmem.claims c
          WHERE ((c.record_id = l.record_id) AND (NOT vmem.is_mine(c.owner))))));


CREATE VIEW vmem.local_state WITH (security_invoker='true') AS
 SELECT owner,
    area,
    name,
    value,
    expires,
    about
   FROM vmem.all_local_state
  WHERE (vmem.is_mine(owner) OR (area ~~ 'shared:%'::text));


CREATE TABLE vmem.members (
    role text NOT NULL
);


CREATE VIEW vmem.memories WITH (security_invoker='true') AS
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
          WHERE (all_scopes.owner <> ALL (ARRAY[''::text, current_setting('vmem.owner'::text)]))))));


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


CREATE VIEW vmem.receipts WITH (security_invoker='true') AS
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


CREATE VIEW vmem.revisions WITH (security_invoker='true') AS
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


CREATE VIEW vmem.scopes WITH (security_invoker='true') AS
 SELECT num,
    id,
    owner,
    name,
    identity_keys,
    merged_into
   FROM vmem.all_scopes
  WHERE (owner = ANY (ARRAY[''::text, current_setting('vmem.owner'::text)]));


CREATE TABLE vmem.unassigned_authors (
    author text NOT NULL
);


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


CREATE TABLE vmem.withheld_fields (
    revision_id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL,
    fields text NOT NULL
);


ALTER TABLE ONLY vmem.all_actions ALTER COLUMN seq SET DEFAULT nextval('vmem.all_actions_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_memories ALTER COLUMN num SET DEFAULT nextval('vmem.all_memories_num_seq'::regclass);


ALTER TABLE ONLY vmem.all_receipts ALTER COLUMN seq SET DEFAULT nextval('vmem.all_receipts_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_revisions ALTER COLUMN seq SET DEFAULT nextval('vmem.all_revisions_seq_seq'::regclass);


ALTER TABLE ONLY vmem.all_scopes ALTER COLUMN num SET DEFAULT nextval('vmem.all_scopes_num_seq'::regclass);


ALTER TABLE ONLY vmem.disputes ALTER COLUMN seq SET DEFAULT nextval('vmem.disputes_seq_seq'::regclass);


INSERT INTO vmem.all_actions VALUES
	('admin/first_dev', 1, '76bff3b0eba28a5818998115f5034452', 1790067600352, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 2, 'fd92731bdffb2b39340f5ba7bb6dbb2d', 1790067600392, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('admin/first_dev', 3, 'e15c96a79d3c80e2794a7843e49074fb', 1790067600407, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 4, '2e7739b0a7cafc7e4c1683da9a3b85b7', 1790067600422, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 5, '4a4a75b4aeda4c172527d647feafe507', 1790067600437, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 6, 'e2061c66e24d2b4bd2122d54240c32f3', 1790067600450, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 7, '759f05c4cdfe802b16dee454d07e5b83', 1790067600464, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 8, 'ef985355fac58777693d70b25c041a77', 1790067600476, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 9, 'c8cc6b9ffc0fa3a07710094aa3dfa0cc', 1790067600489, 'person', 'first_dev', 'python', 'forgot', 'memory', 1, 1),
	('admin/first_dev', 10, 'a79dd8068beab9e173fb3fd6e7ced42a', 1790067600494, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 11, '662068fdeed96f9f351edf50fb1bb829', 1790067600507, 'person', 'first_dev', 'python', 'marked unhelpful', 'memory', 1, 1),
	('admin/first_dev', 12, '6d4b3572dbd947d6f67fbe0db18f8033', 1790067600512, 'agent', 'first_dev', 'opencode', 'saved', 'memory', 1, 1),
	('admin/first_dev', 13, '1ad55cf3a10feea648e93f6a9e200656', 1790067600525, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 14, '7339d7cdca998655fc0b33e566a54ed1', 1790067600536, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('admin/first_dev', 15, '1d9cd9c961af1c61b7e5ef6191741ad5', 1790067600547, 'person', 'first_dev', 'python', 'moved', 'memory', 1, 1),
	('admin/first_dev', 16, '3d999b1d66bc6b64c1a04690dbe70b35', 1790067600556, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 17, '9f153d05609c4fd3d5ff51c023d669fe', 1790067600572, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 18, '7fc1159eeeaca0c72c9e36a28c7db383', 1790067600582, 'person', 'first_dev', 'python', 'merged', 'scope', 1, 1),
	('admin/first_dev', 19, 'b2e760d133a51f250f99edd4b2b0a0d6', 1790067600588, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 47, '627454d158705a81bc238219162191d8', 1790067601063, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 20, '44a0e9e0593f8ba900b4de92142370f8', 1790067600604, 'person', 'first_dev', 'python', 'purged', 'memory', 1, 1),
	('admin/first_dev', 23, 'b9f7230b5eae85f4af96f2865db2767f', 1790067600631, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 24, 'dcc6d9566e908a214d200b670b637051', 1790067600645, 'person', 'first_dev', 'python', 'purged', 'memory', 1, 1),
	('admin/first_dev', 26, '7f6d8ff1cd33d15bdfc1b536512e8468', 1790067600662, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 27, 'acfef66cf8322db147161da4c0879322', 1790067600674, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 28, '63b7670a74052f4912788ad987047e6d', 1790067600688, 'person', 'first_dev', 'python', 'resolved', 'conflict', 1, 1),
	('admin/first_dev', 30, '883f7055ab09815bd773fe3a43a221ef', 1790067600694, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 31, 'a8918abfca14ec4d3983a600b78061f7', 1790067600704, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 32, '45a8d5d84cb48587f5e02f6d7f43c62f', 1790067600715, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 0),
	('admin/first_dev', 33, '2b31eb16ab42405a88c4c8028ad9621c', 1790067600726, 'person', 'first_dev', 'python', 'undid: saved', 'memory', 1, 0),
	('admin/first_dev', 48, '32947014d451990f74f219c36b9753ff', 1790067601083, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 49, '04268fcc76e3d92a64336428f4dbac57', 1790067601189, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 34, '56e0d2697fb4cbbc9d95551e2153ee11', 1790067600813, 'person', 'first_dev', 'python', 'approved', 'candidate', 1, 1),
	('admin/first_dev', 38, '27b02d796d5b61b4b611fcb9805b98fd', 1790067600827, 'person', 'first_dev', 'python', 'rejected', 'candidate', 1, 1),
	('admin/first_dev', 40, '2462c0a128acd589d418b1c079a39613', 1790067600833, 'person', 'first_dev', 'python', 'saved', 'snapshot', 1, 1),
	('admin/first_dev', 41, '58afe4053509d1ff9c9a331d5bc7e437', 1790067600856, 'person', 'first_dev', 'python', 'published', 'document', 1, 1),
	('admin/first_dev', 42, '4d9a73c6ffaf3b0c52d8ac1c4529560b', 1790067600881, 'person', 'first_dev', 'python', 'saved', 'collection', 1, 1),
	('admin/first_dev', 43, '4f2414a65b051ac89a8a765180aa7a3d', 1790067600883, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 44, '99ea710b4440cd4fb6c978cd4a407597', 1790067600937, 'person', 'first_dev', 'python', 'edited', 'memory', 1, 1),
	('admin/first_dev', 45, '8c36fdb6cc0af7f2695ca7bb62063083', 1790067601012, 'person', 'first_dev', 'cli', 'imported', 'memory', 3, 1),
	('admin/first_dev', 50, 'abd5638ca971c323bdca13ab60973075', 1790067601202, 'person', 'first_dev', 'python', 'purged', 'memory', 1, 1),
	('admin/first_dev', 52, '4c0eaa4fb144d7c86676a06f6c104127', 1790067601267, 'person', 'first_dev', 'python', 'purged', 'session', 1, 1),
	('admin/first_dev', 54, 'fae1ad67783b722cfdbc283598445284', 1790067601295, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 55, 'af1022f4bc0a219fd4275088358e0414', 1790067601310, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 56, '0839030564370889897be2c32dd3d085', 1790067601330, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 57, '975630c25d772a6294b2282aca75e4c2', 1790067601340, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 58, 'e3298f26a4e96205005d1214a58c17fd', 1790067601356, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 59, '763c28e2b1e2bd6e331ffa080b81bf83', 1790067601368, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 60, 'b8dd71931ee552f1b86931672e26770e', 1790068200366, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1),
	('admin/first_dev', 61, 'b2a17c3d75bd21501a3b2e5f855ccd7b', 1790068200382, 'person', 'first_dev', 'python', 'paused', 'activity', 1, 1),
	('admin/first_dev', 62, '1bef6940a4ec48506872d910d7677ee9', 1790068200384, 'person', 'first_dev', 'python', 'paused', 'activity', 2, 1),
	('admin/first_dev', 63, '3130ce49f825402d7845c47af06112a5', 1790068200385, 'person', 'first_dev', 'python', 'saved', 'memory', 1, 1);


INSERT INTO vmem.all_entries VALUES
	('1b82cd51eb25b059bebdff32c3e21725', 'decision', '', 'decided', 0, 1790067600690, '{"id":"1b82cd51eb25b059bebdff32c3e21725","type":"decision","scope_id":"","status":"decided","rank":0,"fields":{"status":"decided","forgotten":false,"kept":["809b3ef42ac04819ad47546c501c89c9"],"about:1c6fbc9e575ae59daa30842a9cc50ffd":true,"about:809b3ef42ac04819ad47546c501c89c9":true},"created_at":"2026-09-22T09:00:00.690000Z","updated_at":"2026-09-22T09:00:00.690000Z"}'),
	('52e733bca6af4f51e6c5b99aa1652409', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790067601324, '{"id":"52e733bca6af4f51e6c5b99aa1652409","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"Reviews need one approval","source":"agent","effect":"update","kind":"fact","importance":3,"origin":"codex","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"An agent wants to change one of your rules.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:a25eeee65dff4d0b0d724d395513721e":true},"created_at":"2026-09-22T09:00:01.324000Z","updated_at":"2026-09-22T09:00:01.324000Z"}'),
	('05f2f08c1cf12c46f1dcc9e4224bb115', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 63, 1790067600770, '{"id":"05f2f08c1cf12c46f1dcc9e4224bb115","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":63,"fields":{"text":"From now on, always write commit messages in the imperative.","source":"summarizer","effect":"add","kind":"preference","importance":5,"origin":"claude-code","rank":63,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s1:s1-0":true,"quote:7a44e37e":{"text":"From now on, always write commit messages in the imperative.","role":"user","place":0,"session":"s1","message":"s1-0","at":1790000000000}},"created_at":"2026-09-22T09:00:00.770000Z","updated_at":"2026-09-22T09:00:00.770000Z"}'),
	('d4fb4fc9b58d1138b11026f70ab3d3c3', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 53, 1790067600790, '{"id":"d4fb4fc9b58d1138b11026f70ab3d3c3","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":53,"fields":{"text":"Never deploy on Fridays.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s2:s2-0":true,"quote:48751464":{"text":"Never deploy on Fridays.","role":"user","place":0,"session":"s2","message":"s2-0","at":1790000000000}},"created_at":"2026-09-22T09:00:00.790000Z","updated_at":"2026-09-22T09:00:00.790000Z"}'),
	('7f9be64de9217199fdd559540e8cfa4b', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790067601328, '{"id":"7f9be64de9217199fdd559540e8cfa4b","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"Mondays are for planning","source":"agent","effect":"forget","kind":"fact","importance":3,"origin":"codex","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"An agent wants to change one of your rules.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:b1a27b18b0bc6ba0b0992e1d193b6777":true},"created_at":"2026-09-22T09:00:01.328000Z","updated_at":"2026-09-22T09:00:01.328000Z"}'),
	('db788d822eccf35bb561ea41fd5844be', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'approved', 53, 1790067600820, '{"id":"db788d822eccf35bb561ea41fd5844be","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"approved","rank":53,"fields":{"text":"Always indent YAML with two spaces.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"approved","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s3:s3-0":true,"quote:7a43c3b9":{"text":"Always indent YAML with two spaces.","role":"user","place":0,"session":"s3","message":"s3-0","at":1790000000000},"became":"897de7189f2a2690cf2b6f9313931860","about:897de7189f2a2690cf2b6f9313931860":true},"created_at":"2026-09-22T09:00:00.809000Z","updated_at":"2026-09-22T09:00:00.820000Z"}'),
	('d517a8c024717d9b22e59f349def16f0', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'rejected', 53, 1790067600828, '{"id":"d517a8c024717d9b22e59f349def16f0","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"rejected","rank":53,"fields":{"text":"Always use pnpm, never npm.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"rejected","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s0:s0-0":true,"quote:343fd950":{"text":"Always use pnpm, never npm.","role":"user","place":0,"session":"s0","message":"s0-0","at":1790000000000}},"created_at":"2026-09-22T09:00:00.750000Z","updated_at":"2026-09-22T09:00:00.828000Z"}'),
	('2d7e53904e7b2b03bea292eb89c0d98c', 'snapshot', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067600834, '{"id":"2d7e53904e7b2b03bea292eb89c0d98c","type":"snapshot","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"name":"before the refactor","goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed.","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","session":"s0"},"created_at":"2026-09-22T09:00:00.834000Z","updated_at":"2026-09-22T09:00:00.834000Z"}'),
	('705beb966be39d1d5c5da3c8f842e737', 'document', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067600857, '{"id":"705beb966be39d1d5c5da3c8f842e737","type":"document","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/runbook.md","digest":"710e3286a6df06796d6c2690db120880","passages":2,"forgotten":false},"created_at":"2026-09-22T09:00:00.857000Z","updated_at":"2026-09-22T09:00:00.857000Z"}'),
	('8687558e74cb32ef1b88fa4424489fe3', 'collection', '635f2fbdffbf77c7c1a0422321142563', 'live', 0, 1790067600882, '{"id":"8687558e74cb32ef1b88fa4424489fe3","type":"collection","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"live","rank":0,"fields":{"name":"billing","query":"money","topic":"","tags":["billing"],"kinds":[],"scope":"635f2fbdffbf77c7c1a0422321142563","forgotten":false},"created_at":"2026-09-22T09:00:00.882000Z","updated_at":"2026-09-22T09:00:00.882000Z"}'),
	('66870901a8e1574722d6c2ad14a52ab9', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 53, 1790067601184, '{"id":"66870901a8e1574722d6c2ad14a52ab9","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":53,"fields":{"text":"Set PGPORT=5544 for the dev database.","source":"summarizer","effect":"add","kind":"fix","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":["db/**"],"commands":["psql"],"errors":[],"cues":[],"source:session:modelled:modelled-0":true,"quote:22c49bfb":{"text":"listens on 5544","role":"user","place":0,"session":"modelled","message":"modelled-0","at":1790000000000}},"created_at":"2026-09-22T09:00:01.184000Z","updated_at":"2026-09-22T09:00:01.184000Z"}'),
	('34097bc0918f161501237e8de17e7075', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'archived', 23, 1790067601184, '{"id":"34097bc0918f161501237e8de17e7075","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"archived","rank":23,"fields":{"text":"The office printer is on the second floor.","source":"summarizer","effect":"add","kind":"fact","importance":1,"origin":"claude-code","rank":23,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"archived","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:modelled:modelled-0":true,"quote:22c49bfb":{"text":"printer is upstairs","role":"user","place":0,"session":"modelled","message":"modelled-0","at":1790000000000}},"created_at":"2026-09-22T09:00:01.184000Z","updated_at":"2026-09-22T09:00:01.184000Z"}'),
	('fe8328b6a2b37303aca11f84b83e489a', 'candidate', 'global', 'waiting', 30, 1790068200056, '{"id":"fe8328b6a2b37303aca11f84b83e489a","type":"candidate","scope_id":"global","status":"waiting","rank":30,"fields":{"text":"Timestamps are written in UTC","source":"promoter","effect":"replace","kind":"fact","importance":3,"origin":"","rank":30,"scope":"global","status":"waiting","reason":"It recurs in 2 projects: shop, wiki.","reason_parts":["It recurs in {count} projects: {names}.",{"count":2,"names":"shop, wiki"}],"files":[],"commands":[],"errors":[],"cues":[],"about:8e13a01c21dab8143a429fc78e98cc7e":true,"about:0dfeb203f2b2c42b29113eaec16ca3be":true,"source:promoter:1e097c99eeffd109e1e70248caeabb2d":true,"quote:ff684309":{"text":"Timestamps are written in UTC","role":"memory","place":0,"session":"","message":"","at":1790067601332},"quote:8af01452":{"text":"Timestamps are written in UTC","role":"memory","place":1,"session":"","message":"","at":1790067601347}},"created_at":"2026-09-22T09:10:00.056000Z","updated_at":"2026-09-22T09:10:00.056000Z"}'),
	('71002a8d19f7ac341a6503839e7710a0', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 20, 1790068200223, '{"id":"71002a8d19f7ac341a6503839e7710a0","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":20,"fields":{"text":"Logs are somewhere","source":"invalidator","effect":"forget","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"You marked it unhelpful.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:57b9e7df21d395fb497fb9a44d643e96":true,"source:invalidator:63069cd2fce0a919bc7bc2575d97da26":true,"quote:ff684309":{"text":"Logs are somewhere","role":"memory","place":0,"session":"","message":"","at":1790067600507}},"created_at":"2026-09-22T09:10:00.223000Z","updated_at":"2026-09-22T09:10:00.223000Z"}'),
	('6474a00c710f8a6f496d2af48279175c', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 20, 1790068200226, '{"id":"6474a00c710f8a6f496d2af48279175c","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":20,"fields":{"text":"Tax rates are in api/vat.py","source":"invalidator","effect":"update","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"api/tax.py moved to api/vat.py.","reason_parts":["{old} moved to {new}.",{"old":"api/tax.py","new":"api/vat.py"}],"files":["api/vat.py"],"commands":[],"errors":[],"cues":[],"about:a85712368941c90556b514f37c18c102":true,"source:invalidator:49f818f769e3ad2296800445bbbf8a50":true,"quote:ff684309":{"text":"Tax rates are in api/tax.py","role":"memory","place":0,"session":"","message":"","at":1790067601359}},"created_at":"2026-09-22T09:10:00.226000Z","updated_at":"2026-09-22T09:10:00.226000Z"}'),
	('0955ee309a6d9856c44c43ca41cc4335', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 20, 1790068200229, '{"id":"0955ee309a6d9856c44c43ca41cc4335","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":20,"fields":{"text":"Coupons are checked in api/coupons.py","source":"invalidator","effect":"forget","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is stale: api/coupons.py was deleted.","reason_parts":["It is stale: {files} was deleted.",{"files":"api/coupons.py"}],"files":[],"commands":[],"errors":[],"cues":[],"about:09232c85a0bec3b8a0a989b0134b60dc":true,"source:invalidator:a7361b5a883e74a3350ef3dcaabd1e86":true,"quote:ff684309":{"text":"Coupons are checked in api/coupons.py","role":"memory","place":0,"session":"","message":"","at":1790067601371}},"created_at":"2026-09-22T09:10:00.229000Z","updated_at":"2026-09-22T09:10:00.229000Z"}'),
	('93fee4705d7c9e8adc16f0ae2a289cdf', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 10, 1790068200235, '{"id":"93fee4705d7c9e8adc16f0ae2a289cdf","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":10,"fields":{"text":"The freeze ends within the minute","source":"invalidator","effect":"forget","kind":"fact","importance":1,"origin":"","rank":10,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It expired on 2026-09-22.","reason_parts":["It expired on {day}.",{"day":"2026-09-22"}],"files":[],"commands":[],"errors":[],"cues":[],"about:70c342bd17a4414bf61b5571daaa0689":true,"source:invalidator:378b2bdda92c13a48ce9dca5cf34afdd":true,"quote:ff684309":{"text":"The freeze ends within the minute","role":"memory","place":0,"session":"","message":"","at":1790067600453}},"created_at":"2026-09-22T09:10:00.235000Z","updated_at":"2026-09-22T09:10:00.235000Z"}'),
	('28fe0fbfc0944c564931cdd2d8c0d80a', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790068200301, '{"id":"28fe0fbfc0944c564931cdd2d8c0d80a","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"Format the code with ruff before a review.","source":"file","effect":"update","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It changed in AGENTS.md on the main branch.","reason_parts":["It changed in {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"text":"Format the code with ruff before a review.","approved:first_dev":"d0a906762d0e7d76907684b607237d8a","followed":{"file":"AGENTS.md","note":"d21d7d5b01a38bf4","words":"7964946354536f2c","said":{"text":"427bf99a","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"accepted:first_dev":true},"files":[],"commands":[],"errors":[],"cues":[],"about:ad1d21eb5e6f48a10d7bb755ce983df9":true,"source:file:a9007694688a9779bc0f5fe3b98cc873":true},"created_at":"2026-09-22T09:10:00.301000Z","updated_at":"2026-09-22T09:10:00.301000Z"}'),
	('cf7233cf4a3da0339435eb981f7f50bf', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790068200301, '{"id":"cf7233cf4a3da0339435eb981f7f50bf","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"Feature flags live in one table.","source":"file","effect":"add","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is new in AGENTS.md on the main branch.","reason_parts":["It is new in {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"text":"Feature flags live in one table.","title":"Shop","source":"AGENTS.md","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790068200264,"followed":{"file":"AGENTS.md","note":"3df389bab09c51ae","words":"fd9961da6bfc766e","said":{"text":"a9cf250b","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"accepted:first_dev":true,"approved:first_dev":"591df6a0f355ecdbf92dba3590fd427b"},"files":[],"commands":[],"errors":[],"cues":[],"source:file:40c275e2e9e59caff8cc28b21467ca36":true},"created_at":"2026-09-22T09:10:00.301000Z","updated_at":"2026-09-22T09:10:00.301000Z"}'),
	('9790d28e426bcd95286516851cf6218a', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790068200301, '{"id":"9790d28e426bcd95286516851cf6218a","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"日志一律写到标准输出。","source":"file","effect":"forget","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It was removed from AGENTS.md on the main branch.","reason_parts":["It was removed from {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"followed":{"file":"AGENTS.md","note":"397a0abd6a28600a","words":"248161694506ceda","said":{"text":"5d33ff64","title":"d0efadee","source":"694fcdd7"},"gone":"forgotten"},"source":"","forgotten":true},"files":[],"commands":[],"errors":[],"cues":[],"about:09c8116fd7628fd8c70cca778d86c24b":true,"source:file:c50a6e60eb3e8143bd5a337df93065d3":true},"created_at":"2026-09-22T09:10:00.301000Z","updated_at":"2026-09-22T09:10:00.301000Z"}'),
	('24a44f85437435b78c9a06704fbab256', 'candidate', '635f2fbdffbf77c7c1a0422321142563', 'waiting', 30, 1790068200301, '{"id":"24a44f85437435b78c9a06704fbab256","type":"candidate","scope_id":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","rank":30,"fields":{"text":"Seeding wipes the demo accounts.","source":"file","effect":"add","kind":"fact","importance":3,"origin":"VMEM.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is new in VMEM.md on the main branch.","reason_parts":["It is new in {file} on the main branch.",{"file":"VMEM.md"}],"sets":{"text":"Seeding wipes the demo accounts.","title":"Seeding","commands":["make seed"],"guard":true,"source":"VMEM.md","triggers_by":"file","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790068200286,"followed":{"file":"VMEM.md","note":"776f150622f3618a","words":"28ec193dcb78325f","said":{"text":"5c3955c8","title":"6e3aef40","guard":"b30ee95e","source":"eca4a5ba","commands":"c0ed008d"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true},"files":[],"commands":["make seed"],"errors":[],"cues":[],"source:file:7c8d5459eb3569141cd6b5ac456cc9a8":true},"created_at":"2026-09-22T09:10:00.301000Z","updated_at":"2026-09-22T09:10:00.301000Z"}');


INSERT INTO vmem.all_links VALUES
	('digest:7-16343-7ffa3fcdf756979c', '318c75924b9d80002015303412ec9bbe'),
	('duplicate:de3764e17c8dc5b5c6f5334d70ed3e8c', '318c75924b9d80002015303412ec9bbe'),
	('digest:5-43967-bc64efda280eed52', 'e718ac5900fe3f7a8365e25bcc8fc0da'),
	('duplicate:53212509686e0e7c900a6a2981a14d8f', 'e718ac5900fe3f7a8365e25bcc8fc0da'),
	('about:1c6fbc9e575ae59daa30842a9cc50ffd', '1b82cd51eb25b059bebdff32c3e21725'),
	('about:809b3ef42ac04819ad47546c501c89c9', '1b82cd51eb25b059bebdff32c3e21725'),
	('source:session:s1:s1-0', '05f2f08c1cf12c46f1dcc9e4224bb115'),
	('source:session:s2:s2-0', 'd4fb4fc9b58d1138b11026f70ab3d3c3'),
	('source:session:s3:s3-0', '897de7189f2a2690cf2b6f9313931860'),
	('source:session:s3:s3-0', 'db788d822eccf35bb561ea41fd5844be'),
	('about:897de7189f2a2690cf2b6f9313931860', 'db788d822eccf35bb561ea41fd5844be'),
	('source:session:s0:s0-0', 'd517a8c024717d9b22e59f349def16f0'),
	('source:rules:35c0965ba0065a16', 'e3e41d21f898dd616038de1f143509f7'),
	('source:rules:2b379fa53074e02b', 'e3e41d21f898dd616038de1f143509f7'),
	('source:rules:25f779c9b2cc03a6', 'e3e41d21f898dd616038de1f143509f7'),
	('file:.cursor/rules/web.mdc', 'e3e41d21f898dd616038de1f143509f7'),
	('source:rules:35c0965ba0065a16', 'ad1d21eb5e6f48a10d7bb755ce983df9'),
	('source:rules:2b379fa53074e02b', 'ad1d21eb5e6f48a10d7bb755ce983df9'),
	('source:rules:25f779c9b2cc03a6', 'ad1d21eb5e6f48a10d7bb755ce983df9'),
	('file:AGENTS.md', 'ad1d21eb5e6f48a10d7bb755ce983df9'),
	('source:rules:35c0965ba0065a16', '09c8116fd7628fd8c70cca778d86c24b'),
	('source:rules:2b379fa53074e02b', '09c8116fd7628fd8c70cca778d86c24b'),
	('source:rules:25f779c9b2cc03a6', '09c8116fd7628fd8c70cca778d86c24b'),
	('file:AGENTS.md', '09c8116fd7628fd8c70cca778d86c24b'),
	('source:rules:35c0965ba0065a16', '626449657e806be3d601e02a06f6945d'),
	('source:rules:2b379fa53074e02b', '626449657e806be3d601e02a06f6945d'),
	('source:rules:25f779c9b2cc03a6', '626449657e806be3d601e02a06f6945d'),
	('file:VMEM.md', '626449657e806be3d601e02a06f6945d'),
	('source:rules:35c0965ba0065a16', 'fd30b31e8315b4ea02b2c15bfa57a910'),
	('source:rules:2b379fa53074e02b', 'fd30b31e8315b4ea02b2c15bfa57a910'),
	('source:rules:25f779c9b2cc03a6', 'fd30b31e8315b4ea02b2c15bfa57a910'),
	('file:VMEM.md', 'fd30b31e8315b4ea02b2c15bfa57a910'),
	('source:session:modelled:modelled-0', '66870901a8e1574722d6c2ad14a52ab9'),
	('source:session:modelled:modelled-0', '34097bc0918f161501237e8de17e7075'),
	('digest:8-65060-cf84af08df2d9f0b', '3badd8e6502152bd6036acb464c9f6b3'),
	('duplicate:43e294051470bec456dc9fabf8f7ef6d', '3badd8e6502152bd6036acb464c9f6b3'),
	('source:session:purged:purged-0', '5a016e3508545d2c1a1663af3c2c1e91'),
	('digest:5-54086-30e153e122668fc7', '5a016e3508545d2c1a1663af3c2c1e91'),
	('about:a25eeee65dff4d0b0d724d395513721e', '52e733bca6af4f51e6c5b99aa1652409'),
	('about:b1a27b18b0bc6ba0b0992e1d193b6777', '7f9be64de9217199fdd559540e8cfa4b'),
	('about:8e13a01c21dab8143a429fc78e98cc7e', 'fe8328b6a2b37303aca11f84b83e489a'),
	('about:0dfeb203f2b2c42b29113eaec16ca3be', 'fe8328b6a2b37303aca11f84b83e489a'),
	('source:promoter:1e097c99eeffd109e1e70248caeabb2d', 'fe8328b6a2b37303aca11f84b83e489a'),
	('about:57b9e7df21d395fb497fb9a44d643e96', '71002a8d19f7ac341a6503839e7710a0'),
	('source:invalidator:63069cd2fce0a919bc7bc2575d97da26', '71002a8d19f7ac341a6503839e7710a0'),
	('about:a85712368941c90556b514f37c18c102', '6474a00c710f8a6f496d2af48279175c'),
	('source:invalidator:49f818f769e3ad2296800445bbbf8a50', '6474a00c710f8a6f496d2af48279175c'),
	('about:09232c85a0bec3b8a0a989b0134b60dc', '0955ee309a6d9856c44c43ca41cc4335'),
	('source:invalidator:a7361b5a883e74a3350ef3dcaabd1e86', '0955ee309a6d9856c44c43ca41cc4335'),
	('about:70c342bd17a4414bf61b5571daaa0689', '93fee4705d7c9e8adc16f0ae2a289cdf'),
	('source:invalidator:378b2bdda92c13a48ce9dca5cf34afdd', '93fee4705d7c9e8adc16f0ae2a289cdf'),
	('about:ad1d21eb5e6f48a10d7bb755ce983df9', '28fe0fbfc0944c564931cdd2d8c0d80a'),
	('source:file:a9007694688a9779bc0f5fe3b98cc873', '28fe0fbfc0944c564931cdd2d8c0d80a'),
	('source:file:40c275e2e9e59caff8cc28b21467ca36', 'cf7233cf4a3da0339435eb981f7f50bf'),
	('about:09c8116fd7628fd8c70cca778d86c24b', '9790d28e426bcd95286516851cf6218a'),
	('source:file:c50a6e60eb3e8143bd5a337df93065d3', '9790d28e426bcd95286516851cf6218a'),
	('source:file:7c8d5459eb3569141cd6b5ac456cc9a8', '24a44f85437435b78c9a06704fbab256');


INSERT INTO vmem.all_local_state VALUES
	('admin/first_dev', 'index', 'version', '1', NULL, ''),
	('admin/first_dev', 'shared:index', 'version', '1', NULL, ''),
	('admin/first_dev', 'scopes', 'unchecked-until', '0', NULL, ''),
	('admin/first_dev', 'node', 'id', '"7dc399657b02e0bc202652b3edc18ab5"', NULL, ''),
	('admin/first_dev', 'places', 'checkout:2146497:1798909654636895613', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"0ef10ad870a140309aaba0985d4b927f4a4ffb6d"}', NULL, ''),
	('admin/first_dev', 'places', 'checkout-at:folder:/tmp/vmem-released/shop', '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"folder:/tmp/vmem-released/shop","remote":"remote:example.com/team/shop","root":"0ef10ad870a140309aaba0985d4b927f4a4ffb6d"}', NULL, ''),
	('admin/first_dev', 'recorded', 'purged', '"purged-1"', NULL, ''),
	('admin/first_dev', 'vectors', 'searched', '"words"', NULL, ''),
	('admin/first_dev', 'captured', 'purged', '"purged-1"', NULL, ''),
	('admin/first_dev', 'shared:purge', 'epoch', '"3a80f78e294a1afa046c2b936038d651"', NULL, ''),
	('admin/first_dev', 'hosts', 'claude-code/635f2fbdffbf77c7c1a0422321142563', '"635f2fbdffbf77c7c1a0422321142563"', NULL, ''),
	('admin/first_dev', 'summaries', 'ad6dac82f68b2df8dda18bb87431d5b6', '{"id":"ad6dac82f68b2df8dda18bb87431d5b6","kind":"summary","session":"s0","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL, '
session:s0
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'recorded', 's0', '"s0-1"', NULL, ''),
	('admin/first_dev', 'captured', 's0', '"s0-1"', NULL, ''),
	('admin/first_dev', 'summaries', 'd37dbdcfaa15dbc5a704323725590001', '{"id":"d37dbdcfaa15dbc5a704323725590001","kind":"summary","session":"s1","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. From now on, always write commit messages in the imperative.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL, '
session:s1
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'recorded', 's1', '"s1-1"', NULL, ''),
	('admin/first_dev', 'captured', 's1', '"s1-1"', NULL, ''),
	('admin/first_dev', 'summaries', 'bf264386d427b7f4c04069a4d100c0b2', '{"id":"bf264386d427b7f4c04069a4d100c0b2","kind":"summary","session":"s2","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Never deploy on Fridays.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL, '
session:s2
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'conflicts', 'retired', 'true', NULL, ''),
	('admin/first_dev', 'recorded', 's2', '"s2-1"', NULL, ''),
	('admin/first_dev', 'reflection', 'retired', 'true', 1790154600030, ''),
	('admin/first_dev', 'captured', 's2', '"s2-1"', NULL, ''),
	('admin/first_dev', 'summaries', '7108e1c86ed556a289573f0c0e451f35', '{"id":"7108e1c86ed556a289573f0c0e451f35","kind":"summary","session":"s3","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Fix the checkout page. Always indent YAML with two spaces.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed."},"name":""}', NULL, '
session:s3
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'reflection', 'promoted', '1790068200030', NULL, ''),
	('admin/first_dev', 'recorded', 's3', '"s3-1"', NULL, ''),
	('admin/first_dev', 'captured', 's3', '"s3-1"', NULL, ''),
	('admin/first_dev', 'reflection', 'invalidated', 'true', 1790071800237, ''),
	('admin/first_dev', 'reminders', '635f2fbdffbf77c7c1a0422321142563', 'true', 1790154000831, ''),
	('admin/first_dev', 'document-roots', '635f2fbdffbf77c7c1a0422321142563/docs/runbook.md', '"/tmp/vmem-released/shop/docs/runbook.md"', NULL, ''),
	('admin/first_dev', 'document-stamps', '705beb966be39d1d5c5da3c8f842e737', '"84:1798909655220912404:2157881"', NULL, ''),
	('admin/first_dev', 'document-roots', '635f2fbdffbf77c7c1a0422321142563/docs/draft.md', '"/tmp/vmem-released/shop/docs/draft.md"', NULL, ''),
	('admin/first_dev', 'staged-text', '44a42871188005e042a43d245e20a56a', '[{"heading":"Draft","text":"\nGift cards never expire.","unit":"line","spans":[[1,25]],"lines":[[3,3]]}]', NULL, '
44a42871188005e042a43d245e20a56a
'),
	('admin/first_dev', 'document-stamps', '44a42871188005e042a43d245e20a56a', '"34:1798909655220977211:2157882"', NULL, ''),
	('admin/first_dev', 'staging', '44a42871188005e042a43d245e20a56a', '{"id":"44a42871188005e042a43d245e20a56a","scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/draft.md","state":"new","at":"2026-09-22T09:00:00.869618Z","digest":"627d75e90afd601cefe983862355e8f9","passages":1,"scanned":true}', NULL, ''),
	('admin/first_dev', 'guards', '626449657e806be3d601e02a06f6945d', '["9511b24517bba18ec5f3b5ec298db942"]', NULL, ''),
	('admin/first_dev', 'summaries', '60f0bd1ec4790c5f8a9bf32e1ce4a4b0', '{"id":"60f0bd1ec4790c5f8a9bf32e1ce4a4b0","kind":"summary","session":"modelled","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"The dev database listens on 5544, and the printer is upstairs. 灰度发布先走华东机房。","decisions":[],"open_steps":[],"files":[],"outcome":"The modelled task is finished."},"name":""}', NULL, '
session:modelled
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'recorded', 'modelled', '"modelled-1"', NULL, ''),
	('admin/first_dev', 'chat', '2026-09-22', '[743,1]', 1790326801170, ''),
	('admin/first_dev', 'chat', '2026-09-22:uses', '{"claude-code/sessions":743}', 1790326801170, ''),
	('admin/first_dev', 'chat', 'last_success', '1790067601171', NULL, ''),
	('admin/first_dev', 'captured', 'modelled', '"modelled-1"', NULL, ''),
	('admin/first_dev', 'followed-files', '35c0965ba0065a16966e34248c1ca9be', '{"checkout":{"root":"/tmp/vmem-released/shop","scope_id":"635f2fbdffbf77c7c1a0422321142563","cited":true},"commits":{"AGENTS.md":"a04beddcede7fc2a536046cbaebf10c4f872c526",".cursor/rules/web.mdc":"a04beddcede7fc2a536046cbaebf10c4f872c526","VMEM.md":"a04beddcede7fc2a536046cbaebf10c4f872c526"},"troubles":[]}', NULL, '
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'summaries', 'e6901bfbb10383a7d17afefd6dbe6936', '{"id":"e6901bfbb10383a7d17afefd6dbe6936","kind":"summary","session":"unread","scope_id":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","at":"2026-09-21T14:13:21Z","outline":{"goal":"Never log card numbers.","decisions":[],"open_steps":[],"files":[],"outcome":"The unread task is finished."},"name":""}', NULL, '
session:unread
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'latest-summaries', '635f2fbdffbf77c7c1a0422321142563', '"e6901bfbb10383a7d17afefd6dbe6936"', NULL, ''),
	('admin/first_dev', 'recorded', 'unread', '"unread-1"', NULL, ''),
	('admin/first_dev', 'capture', 'last-success', '1790068200317', NULL, ''),
	('admin/first_dev', 'sessions', 's8', '{"b1a27b18b0bc6ba0b0992e1d193b6777":{"content_digest":"b7d169ff2caa3bafd3c8773c48ebc174","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"a25eeee65dff4d0b0d724d395513721e":{"content_digest":"bf611a595983e0f84b99ccd50e4d18ec","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"28bcee94c4456f94ff59f565c7e982c7":{"content_digest":"68c96f5da81dea6a9a46f2f041d8e0c5","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"897de7189f2a2690cf2b6f9313931860":{"content_digest":"1bf22805944cdba18f7ec1b1dc4645dc","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"2d0ca4553445f72ebe146cb0d68810da":{"content_digest":"e0442055e9adc1f85e2cd01740def79c","in_full":true,"strong":false,"scope_id":"global"},"fc133e4134cc821ea7f6e76177a72b52":{"content_digest":"45eb2b2ea176f9940fca9935f14cd5e0","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"e91369496db4c2fc83d7cf80e80da353":{"content_digest":"d55ca56f271b7073a4722610a6d3b12b","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"5ceb85ce6ccbb3b501fbd83188100a36":{"content_digest":"171db8894032466de384f7f322c6e584","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"35c4250eb729bb806fce3a00fd74fd3e":{"content_digest":"32cb041563aa01979cf549f935d093bd","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"a6dbf0eabaa54fb7d99c2daf6040355f":{"content_digest":"b8e0139c398b389123b65b8623dd63f6","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"8e13a01c21dab8143a429fc78e98cc7e":{"content_digest":"8d189a0b132db0963e37da01c617ee50","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"809b3ef42ac04819ad47546c501c89c9":{"content_digest":"16c479c1190e5eb78510ba9df31bed4d","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"2fa1d5cc648332c35c69f355746ae18c":{"content_digest":"fc683391b612c9ca7697613a56a03ebf","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"28f540a58ce39cb3c9363e7fa4aa98ff":{"content_digest":"8d33ac4a0da4df6f55c9864fc1f0073a","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"ad1d21eb5e6f48a10d7bb755ce983df9":{"content_digest":"a575dfdb2ccd4771dd4c1bd7e1ccf257","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"09c8116fd7628fd8c70cca778d86c24b":{"content_digest":"fdf17cbe234ae7f0823d7ab425afdaac","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"d0ef19119d01cbd14f6e0a05932ced0d":{"content_digest":"5ddf0b0ed6be4f28333174b574f8fc01","in_full":true,"strong":false,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"a7e93fbd83eeb564bf950390b591796a":{"content_digest":"efc813587a92858d10e45b921478bd56","in_full":true,"strong":true,"scope_id":"635f2fbdffbf77c7c1a0422321142563"}}', 1792660200340, ''),
	('admin/first_dev', 'session-states', 's8', '{"sent":{},"started":true,"prompted":true,"oriented":true,"refused":[],"task":{"a7e93fbd83eeb564bf950390b591796a":12.18,"fd30b31e8315b4ea02b2c15bfa57a910":-1.74,"626449657e806be3d601e02a06f6945d":-1.74,"897de7189f2a2690cf2b6f9313931860":-1.74,"a25eeee65dff4d0b0d724d395513721e":-1.74,"8e13a01c21dab8143a429fc78e98cc7e":-1.74,"5ceb85ce6ccbb3b501fbd83188100a36":-1.74,"2fa1d5cc648332c35c69f355746ae18c":-1.74,"28f540a58ce39cb3c9363e7fa4aa98ff":-1.74,"a85712368941c90556b514f37c18c102":-1.74,"09c8116fd7628fd8c70cca778d86c24b":-1.74,"57b9e7df21d395fb497fb9a44d643e96":-1.74,"fc133e4134cc821ea7f6e76177a72b52":-1.74,"b1a27b18b0bc6ba0b0992e1d193b6777":-1.74,"28bcee94c4456f94ff59f565c7e982c7":-1.74,"2d0ca4553445f72ebe146cb0d68810da":-1.74,"e91369496db4c2fc83d7cf80e80da353":-1.74,"09232c85a0bec3b8a0a989b0134b60dc":-1.74,"ad1d21eb5e6f48a10d7bb755ce983df9":-1.74,"e3e41d21f898dd616038de1f143509f7":-1.74,"809b3ef42ac04819ad47546c501c89c9":-1.74,"35c4250eb729bb806fce3a00fd74fd3e":-1.74,"a6dbf0eabaa54fb7d99c2daf6040355f":-1.74,"d0ef19119d01cbd14f6e0a05932ced0d":-1.74,"418d6a6e0656c1a52072a763397b3c47":-1.74,"e8e9a399d986f0ff74e82ae5cf50a7fc":-1.74}}', 1792660200340, ''),
	('admin/first_dev', 'sessions', 's9', '{"fd30b31e8315b4ea02b2c15bfa57a910":{"content_digest":"1c0c6f5383a46beb246871bf670884e5","in_full":true,"strong":true,"scope_id":"635f2fbdffbf77c7c1a0422321142563"},"a7e93fbd83eeb564bf950390b591796a":{"content_digest":"efc813587a92858d10e45b921478bd56","in_full":true,"strong":true,"scope_id":"635f2fbdffbf77c7c1a0422321142563"}}', 1792660200350, ''),
	('admin/first_dev', 'session-states', 's9', '{"sent":{},"started":false,"prompted":false,"oriented":false,"refused":[],"task":{}}', 1792660200350, ''),
	('admin/first_dev', 'primed', '635f2fbdffbf77c7c1a0422321142563', '{"a7e93fbd83eeb564bf950390b591796a":"billing"}', 1790154600363, '
635f2fbdffbf77c7c1a0422321142563
'),
	('admin/first_dev', 'resumed', '635f2fbdffbf77c7c1a0422321142563', '"2d7e53904e7b2b03bea292eb89c0d98c"', 1790154600366, ''),
	('admin/first_dev', 'pauses', 'capture:scope:daa2ee76332821982634ec32f3222f86', '{"activity":"capture","level":"scope","target":"daa2ee76332821982634ec32f3222f86","label":"","until":"2026-10-22T09:10:00.380498Z"}', 1792660200380, ''),
	('admin/first_dev', 'capture-gaps', 'a32c7c17ee7d99bddc44defed5c0c5f6', '{"level":"scope","target":"daa2ee76332821982634ec32f3222f86","start":"2026-09-22T09:10:00.381870Z","end":"2026-10-22T09:10:00.380498Z"}', NULL, ''),
	('admin/first_dev', 'pause-actions', 'b2a17c3d75bd21501a3b2e5f855ccd7b', '[[{"activity":"capture","level":"scope","target":"daa2ee76332821982634ec32f3222f86","label":"","until":"2026-10-22T09:10:00.380498Z"}],[]]', NULL, ''),
	('admin/first_dev', 'pauses', 'injection:session:s7', '{"activity":"injection","level":"session","target":"s7","label":"","until":null}', NULL, ''),
	('admin/first_dev', 'pauses', 'capture:session:s7', '{"activity":"capture","level":"session","target":"s7","label":"","until":null}', NULL, ''),
	('admin/first_dev', 'capture-gaps', '3e607eeabe23e1029f33c6c70a35b09b', '{"level":"session","target":"s7","start":"2026-09-22T09:10:00.384009Z","end":null}', NULL, ''),
	('admin/first_dev', 'pause-actions', '1bef6940a4ec48506872d910d7677ee9', '[[{"activity":"injection","level":"session","target":"s7","label":"","until":null},{"activity":"capture","level":"session","target":"s7","label":"","until":null}],[]]', NULL, ''),
	('admin/first_dev', 'visits', 'last', '1790068200385', NULL, ''),
	('admin/first_dev', 'node', 'clock', '117313909580627968', NULL, ''),
	('admin/first_dev', 'folder-progress', 'a115de465d72149d8437867367300cb5', '{"files":{"vmem-24b98c5edbf6.json":{"stamp":"23577/1798909656183134315","name":"desktop","at":"2026-09-22T09:00:00.948684Z","error":"","held":false},"vmem-841680a61a50.json":{"stamp":"49875/1798909657033818022","name":"","at":null,"error":"","held":false}},"mark":"87/87","written_at":"2026-09-22T09:10:00.407080Z","last_sync":"2026-09-22T09:10:00.407166Z"}', NULL, '');


INSERT INTO vmem.all_memories VALUES
	(1, 'a7e93fbd83eeb564bf950390b591796a', 9, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '91bb1d4b79f8999d5f7136094b01186c', 'dcf55e89af0c1745913f41098b5c446d', 'decision', 'billing/storage', '
billing
', 'python', 'person', 5, 0, NULL, 1790067600373, 1790067600393),
	(3, '28bcee94c4456f94ff59f565c7e982c7', 12, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '64fe1a92a1bd70e9779be2bc1fd654d0', '68c96f5da81dea6a9a46f2f041d8e0c5', 'fact', '', '
', 'python', 'person', 3, 1, NULL, 1790067600410, 1790067600410),
	(4, 'd0ef19119d01cbd14f6e0a05932ced0d', 15, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'ca00f8158993a9f1b3518f356c7b4c24', '5ddf0b0ed6be4f28333174b574f8fc01', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600426, 1790067600426),
	(5, '2d0ca4553445f72ebe146cb0d68810da', 18, 'live', 1, 'global', NULL, 'e0442055e9adc1f85e2cd01740def79c', 'e0442055e9adc1f85e2cd01740def79c', 'preference', '', '
', 'python', 'person', 3, 0, NULL, 1790067600439, 1790067600439),
	(6, '70c342bd17a4414bf61b5571daaa0689', 21, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '4942f919a1788c5d0db8b7dc23e4df74', '4942f919a1788c5d0db8b7dc23e4df74', 'fact', '', '
', 'python', 'person', 3, 0, 1790067660450, 1790067600453, 1790067600453),
	(7, '5ceb85ce6ccbb3b501fbd83188100a36', 24, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '171db8894032466de384f7f322c6e584', '171db8894032466de384f7f322c6e584', 'fact', '', '
', 'python', 'person', 3, 0, 1821603600464, 1790067600467, 1790067600467),
	(8, '94ff68f433efb61dcdd4f40c94190981', 29, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'dcb6f374b48dd44d3d4b9c08948e0124', 'dcb6f374b48dd44d3d4b9c08948e0124', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600479, 1790067600489),
	(10, '57b9e7df21d395fb497fb9a44d643e96', 33, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '3596052390089cab9ffc5c1db983699a', '3596052390089cab9ffc5c1db983699a', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600497, 1790067600507),
	(13, 'e91369496db4c2fc83d7cf80e80da353', 43, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'd55ca56f271b7073a4722610a6d3b12b', 'd55ca56f271b7073a4722610a6d3b12b', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600526, 1790067600548),
	(16, '2fa1d5cc648332c35c69f355746ae18c', 52, 'live', 2, 'ff99fcb6bbc5974da70bae8c74fcfbf7', NULL, 'fc683391b612c9ca7697613a56a03ebf', 'fc683391b612c9ca7697613a56a03ebf', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600564, 1790067600564),
	(12, '28f540a58ce39cb3c9363e7fa4aa98ff', 52, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '8d33ac4a0da4df6f55c9864fc1f0073a', '8d33ac4a0da4df6f55c9864fc1f0073a', 'fact', '', '
', 'opencode', 'agent', 3, 0, NULL, 1790067600515, 1790067600573),
	(17, '6de50beaa9f68215207bb89c0f54d329', 52, 'twin', 2, 'ff99fcb6bbc5974da70bae8c74fcfbf7', NULL, '8d33ac4a0da4df6f55c9864fc1f0073a', '8d33ac4a0da4df6f55c9864fc1f0073a', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600573, 1790067600573),
	(21, '318c75924b9d80002015303412ec9bbe', 57, 'gone', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(22, 'e718ac5900fe3f7a8365e25bcc8fc0da', 63, 'gone', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(23, '809b3ef42ac04819ad47546c501c89c9', 67, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '16c479c1190e5eb78510ba9df31bed4d', '16c479c1190e5eb78510ba9df31bed4d', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600666, 1790067600666),
	(24, '1c6fbc9e575ae59daa30842a9cc50ffd', 72, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '798d5262337c043b8cad0620f62a5607', '798d5262337c043b8cad0620f62a5607', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600677, 1790067600690),
	(26, 'a6dbf0eabaa54fb7d99c2daf6040355f', 74, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'b8e0139c398b389123b65b8623dd63f6', 'b8e0139c398b389123b65b8623dd63f6', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600698, 1790067600698),
	(27, '35c4250eb729bb806fce3a00fd74fd3e', 77, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '32cb041563aa01979cf549f935d093bd', '32cb041563aa01979cf549f935d093bd', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600707, 1790067600707),
	(28, '65d25ee12c6381da5d3cbd4fd9a52967', 82, 'forgotten', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'd8fcb9b95340fd3b72ac8fdcb07c7e09', 'd8fcb9b95340fd3b72ac8fdcb07c7e09', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600718, 1790067600727),
	(30, '897de7189f2a2690cf2b6f9313931860', 96, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '72c2f13a9c47e0b8beacab18a6730ac6', '1bf22805944cdba18f7ec1b1dc4645dc', 'preference', '', '
', 'claude-code', 'person', 4, 0, NULL, 1790000000000, 1790067600817),
	(32, 'e8e9a399d986f0ff74e82ae5cf50a7fc', 106, 'live', -2, '635f2fbdffbf77c7c1a0422321142563', '705beb966be39d1d5c5da3c8f842e737', 'e8e9a399d986f0ff74e82ae5cf50a7fc', 'bd8b5992e0dfa9dc6ce607e35e1b9c61', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067600857, 1790067600857),
	(33, '418d6a6e0656c1a52072a763397b3c47', 106, 'live', -2, '635f2fbdffbf77c7c1a0422321142563', '705beb966be39d1d5c5da3c8f842e737', '418d6a6e0656c1a52072a763397b3c47', 'eff172d2c372412b76f657e79fbae6e2', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067600857, 1790067600857),
	(36, '8ae9ecdb8290457cece793bbf56cfb73', 109, 'staged', -2, '635f2fbdffbf77c7c1a0422321142563', '44a42871188005e042a43d245e20a56a', '8ae9ecdb8290457cece793bbf56cfb73', '8cfa4b8ecc98315f34bf6b41ac3010df', 'document', '', '
', 'kb', 'person', 3, 0, NULL, 1790067600869, 1790067600869),
	(37, 'fc133e4134cc821ea7f6e76177a72b52', 120, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '45eb2b2ea176f9940fca9935f14cd5e0', '45eb2b2ea176f9940fca9935f14cd5e0', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067600886, 1790067600938),
	(46, '626449657e806be3d601e02a06f6945d', 131, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'e74c9079f42c61aa1e33906ee7a8c3d4', 'e74c9079f42c61aa1e33906ee7a8c3d4', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067601070, 1790067601118),
	(40, 'e3e41d21f898dd616038de1f143509f7', 178, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'e8a466b84ce530bd60d400a4165ab09a', '352db078ca6b2a00d87c3102f3183ed0', 'fact', 'web', '
', 'Markdown', 'person', 3, 0, NULL, 1790067601008, 1790067601026),
	(41, 'ad1d21eb5e6f48a10d7bb755ce983df9', 178, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '0764dda80b64ceac10e94b05505d6a81', 'a575dfdb2ccd4771dd4c1bd7e1ccf257', 'fact', '', '
', 'Markdown', 'person', 3, 0, NULL, 1790067601008, 1790067601026),
	(47, 'fd30b31e8315b4ea02b2c15bfa57a910', 131, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '7c447fec66f24ff4e00a51865ff57e85', '1819565e59b934a0bf4d89a7891aa1cb', 'fix', 'billing/refunds', '
billing
', 'python', 'person', 4, 0, NULL, 1790067601086, 1790067601118),
	(50, '3badd8e6502152bd6036acb464c9f6b3', 143, 'gone', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(51, 'a25eeee65dff4d0b0d724d395513721e', 155, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'bf611a595983e0f84b99ccd50e4d18ec', 'bf611a595983e0f84b99ccd50e4d18ec', 'fact', '', '
', 'python', 'person', 3, 1, NULL, 1790067601300, 1790067601300),
	(52, 'b1a27b18b0bc6ba0b0992e1d193b6777', 158, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'b7d169ff2caa3bafd3c8773c48ebc174', 'b7d169ff2caa3bafd3c8773c48ebc174', 'fact', '', '
', 'python', 'person', 3, 1, NULL, 1790067601314, 1790067601314),
	(53, '8e13a01c21dab8143a429fc78e98cc7e', 163, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '8d189a0b132db0963e37da01c617ee50', '8d189a0b132db0963e37da01c617ee50', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067601332, 1790067601332),
	(54, '0dfeb203f2b2c42b29113eaec16ca3be', 167, 'live', 5, '3a33fa987258b368e4b0ace7bce134e3', NULL, '8d189a0b132db0963e37da01c617ee50', '8d189a0b132db0963e37da01c617ee50', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067601347, 1790067601347),
	(55, 'a85712368941c90556b514f37c18c102', 170, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '39296e6e1793a132afb8b388b7dac8f9', '39296e6e1793a132afb8b388b7dac8f9', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067601359, 1790067601359),
	(42, '09c8116fd7628fd8c70cca778d86c24b', 178, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, '248161694506cedacef6dbf856c7ce39', 'fdf17cbe234ae7f0823d7ab425afdaac', 'fact', '', '
', 'Markdown', 'person', 3, 0, NULL, 1790067601008, 1790067601026),
	(56, '09232c85a0bec3b8a0a989b0134b60dc', 186, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'a94a99c3acc19d5db46b8d058ce9fdaf', 'a94a99c3acc19d5db46b8d058ce9fdaf', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790067601371, 1790068200229),
	(58, '8f597dcb31752bb719a663688eb46aef', 198, 'live', 6, 'daa2ee76332821982634ec32f3222f86', NULL, '303f18079065f7e3d8a5e56c5d1821ea', '303f18079065f7e3d8a5e56c5d1821ea', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790068200373, 1790068200373),
	(59, '8e7d833e9e4772a9da4fb6f2310ce8be', 204, 'live', 2, '635f2fbdffbf77c7c1a0422321142563', NULL, 'f6e7c323a8654182424c37445da6133d', 'f6e7c323a8654182424c37445da6133d', 'fact', '', '
', 'python', 'person', 3, 0, NULL, 1790068200388, 1790068200388);


INSERT INTO vmem.all_receipts VALUES
	('admin/first_dev', 1, 'bbece90a8a010cb6bfbf0f6da97b562b', 1790068200320, '635f2fbdffbf77c7c1a0422321142563', 372, 'is money stored in integer cents', '{"id":"bbece90a8a010cb6bfbf0f6da97b562b","at":"2026-09-22T09:10:00.320545Z","scope_id":"635f2fbdffbf77c7c1a0422321142563","scope":"shop","session":"s8","origin":"python","prompt":"","tokens":372,"budget":1181,"lines":[],"unlisted":0,"paused":false,"keyword_only":false,"moment":"prompt","agent":null,"action":null}'),
	('admin/first_dev', 2, 'a383be855c06dd883de53f232e2a9110', 1790068200346, '635f2fbdffbf77c7c1a0422321142563', 61, 'api/refunds.py', '{"id":"a383be855c06dd883de53f232e2a9110","at":"2026-09-22T09:10:00.346401Z","scope_id":"635f2fbdffbf77c7c1a0422321142563","scope":"shop","session":"s9","origin":"python","prompt":"","tokens":61,"budget":900,"lines":[],"unlisted":0,"paused":false,"keyword_only":false,"moment":"read","agent":null,"action":{"files":["api/refunds.py"],"command":"","output":"","failed":false,"editing":false}}');


INSERT INTO vmem.all_revisions VALUES
	(1, '792ee6a8a5b094031e6e21d425392c12', '635f2fbdffbf77c7c1a0422321142563', 'scope', '', 117313870257586176, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'bb09ba3930144830c17b7611eeecee16', '', NULL, '{"name":"shop"}', NULL),
	(2, 'cbe3fd64b8f1c01cb2e086410329d6bc', '635f2fbdffbf77c7c1a0422321142563', 'scope', '792ee6a8a5b094031e6e21d425392c12', 117313870257848320, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'd03c9abe8ed7369677409a396ecd317a', '', NULL, '{"key:root:0ef10ad870a140309aaba0985d4b927f4a4ffb6d":true,"key:remote:example.com/team/shop":true}', NULL),
	(3, '6486ed4d5e938cd9b582f2b6b44ffab8', 'a7e93fbd83eeb564bf950390b591796a', 'memory', '', 117313870258044928, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '76bff3b0eba28a5818998115f5034452', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Money is stored in floats","title":"Money","kind":"decision","topic":"billing/storage","metadata":{"ticket":7},"importance":5,"files":["api/*.py"],"cues":["how are prices kept"],"tag:billing":true,"tag:old":true}', NULL),
	(4, '3ff7f3242a62879b86617854358aaeb1', 'a7e93fbd83eeb564bf950390b591796a', 'memory', '6486ed4d5e938cd9b582f2b6b44ffab8', 117313870259355648, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'fd92731bdffb2b39340f5ba7bb6dbb2d', '', NULL, '{"text":"Money is stored in integer cents","tag:old":false}', NULL),
	(5, '08867d91ac288cea068c938728c705ca', '28bcee94c4456f94ff59f565c7e982c7', 'memory', '', 117313870260469760, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'e15c96a79d3c80e2794a7843e49074fb', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"先迁移数据库，再部署服务","pinned":true}', NULL),
	(6, '9e9022889c02516a6cd904f1bf26684f', 'd0ef19119d01cbd14f6e0a05932ced0d', 'memory', '', 117313870261518336, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '2e7739b0a7cafc7e4c1683da9a3b85b7', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Run this:\n\n```sh\nmake ''check'' \\\n  LEVEL=\"100%\"\n```"}', NULL),
	(7, '642e9d41cdbfe4e7065348f72edb95b3', '2d0ca4553445f72ebe146cb0d68810da', 'memory', '', 117313870262370304, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '4a4a75b4aeda4c172527d647feafe507', '', NULL, '{"scope":"global","origin":"python","text":"I keep bees on weekends","kind":"preference"}', NULL),
	(8, '342e409839b8371a8d087ade9d0ff7df', '70c342bd17a4414bf61b5571daaa0689', 'memory', '', 117313870263287808, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'e2061c66e24d2b4bd2122d54240c32f3', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The freeze ends within the minute","expires":1790067660450}', NULL),
	(9, 'e71eabb9dc786d9fb5872e7538e7b387', '5ceb85ce6ccbb3b501fbd83188100a36', 'memory', '', 117313870264205312, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '759f05c4cdfe802b16dee454d07e5b83', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The audit lasts a year","expires":1821603600464}', NULL),
	(10, '50b4e6e86b75f1ae95e8f49849fe43f9', '94ff68f433efb61dcdd4f40c94190981', 'memory', '', 117313870264991744, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'ef985355fac58777693d70b25c041a77', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Staging runs on the old cluster"}', NULL),
	(11, '31a05dad551b53688a94a12c3e908a22', '94ff68f433efb61dcdd4f40c94190981', 'memory', '50b4e6e86b75f1ae95e8f49849fe43f9', 117313870265647104, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'c8cc6b9ffc0fa3a07710094aa3dfa0cc', '', NULL, '{"forgotten":true}', NULL),
	(12, '34c7c5859311b383bcedf12de593d820', '57b9e7df21d395fb497fb9a44d643e96', 'memory', '', 117313870266171392, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'a79dd8068beab9e173fb3fd6e7ced42a', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Logs are somewhere"}', NULL),
	(13, '198c2fed387a2a14a97a95bb36c1ec72', '57b9e7df21d395fb497fb9a44d643e96', 'memory', '34c7c5859311b383bcedf12de593d820', 117313870266826752, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '662068fdeed96f9f351edf50fb1bb829', '', NULL, '{"unhelpful":true}', NULL),
	(14, '187c51f9975167081de24046cd3725b7', '28f540a58ce39cb3c9363e7fa4aa98ff', 'memory', '', 117313870267351040, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'agent', '6d4b3572dbd947d6f67fbe0db18f8033', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"opencode","text":"Refunds go through the ledger"}', NULL),
	(16, 'f82b1f28c75d9a396c94895370ca311b', 'e91369496db4c2fc83d7cf80e80da353', 'memory', '2f129c59dd15db32bf0256d07cf82e00', 117313870268727296, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '7339d7cdca998655fc0b33e566a54ed1', '', NULL, '{"text":"Ask the lead for reviews"}', NULL),
	(17, 'dba4b19c61113c11b25931d002af1765', 'e91369496db4c2fc83d7cf80e80da353', 'memory', 'f82b1f28c75d9a396c94895370ca311b', 117313870269513728, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '1d9cd9c961af1c61b7e5ef6191741ad5', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563"}', NULL),
	(15, '2f129c59dd15db32bf0256d07cf82e00', 'e91369496db4c2fc83d7cf80e80da353', 'memory', '', 117313870268071936, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '1ad55cf3a10feea648e93f6a9e200656', '', NULL, '{"origin":"python"}', NULL),
	(18, 'd31651518f00691e50d54b500692f088', 'ff99fcb6bbc5974da70bae8c74fcfbf7', 'scope', '', 117313870270365696, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '1c0a68cbb646cfb902f8b89ccd906fe2', '', NULL, '{"name":"old-shop","key:member:178324fb076222a888a8bdce985c77ed":true,"key:member:54fb2acbdb86f449f540066ad7c9cc5d":true,"key:name:old-shop":true}', NULL),
	(19, 'b21b2a56e99e953923415564dd2790fd', '2fa1d5cc648332c35c69f355746ae18c', 'memory', '', 117313870270562304, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '3d999b1d66bc6b64c1a04690dbe70b35', '', NULL, '{"scope":"ff99fcb6bbc5974da70bae8c74fcfbf7","origin":"python","text":"Invoices are numbered by year"}', NULL),
	(20, '004cc044774f3d70c9cf9ace5be91169', '6de50beaa9f68215207bb89c0f54d329', 'memory', '', 117313870271152128, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '9f153d05609c4fd3d5ff51c023d669fe', '', NULL, '{"scope":"ff99fcb6bbc5974da70bae8c74fcfbf7","origin":"python","text":"Refunds go through the ledger"}', NULL),
	(21, 'b5a6bed6cb9e46d931dfaa6e8d53b3d7', 'ff99fcb6bbc5974da70bae8c74fcfbf7', 'scope', 'd31651518f00691e50d54b500692f088', 117313870271741952, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '7fc1159eeeaca0c72c9e36a28c7db383', '', NULL, '{"merged_into":"635f2fbdffbf77c7c1a0422321142563"}', NULL),
	(23, 'cbdb86c11f5f79e842234af93e0ea691', '318c75924b9d80002015303412ec9bbe', 'memory', '', 117313870272593920, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'b2e760d133a51f250f99edd4b2b0a0d6', '', NULL, '{}', NULL),
	(24, '9f6bf21e696ade0dac327c3d49e37031', '318c75924b9d80002015303412ec9bbe', 'memory', 'cbdb86c11f5f79e842234af93e0ea691', 117313870273839104, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '44a0e9e0593f8ba900b4de92142370f8', '', NULL, '{"purged":true,"digest:7-16343-7ffa3fcdf756979c":true,"duplicate:de3764e17c8dc5b5c6f5334d70ed3e8c:602286ec63daf741f6d8da357253a563":true}', NULL),
	(26, 'b45277a145eabef3e17d79fa7b53e21d', 'e718ac5900fe3f7a8365e25bcc8fc0da', 'memory', '', 117313870275215360, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'b9f7230b5eae85f4af96f2865db2767f', '', NULL, '{}', NULL),
	(28, 'b05a5bc2fcf9145965ff7218905c3264', '809b3ef42ac04819ad47546c501c89c9', 'memory', '', 117313870277246976, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '7f6d8ff1cd33d15bdfc1b536512e8468', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The cache timeout is 30 seconds"}', NULL),
	(22, '0b4d1f16d19a8c2f218d7cc3c08d7482', '602286ec63daf741f6d8da357253a563', 'scope', '', 117313870272462848, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'adf5ae7781b33068a74f83360fbe3d7d', '', NULL, '{}', NULL),
	(25, '0eb3a35c3b6b55b71ab65151ba520270', '602286ec63daf741f6d8da357253a563', 'scope', '0b4d1f16d19a8c2f218d7cc3c08d7482', 117313870274166784, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '44a0e9e0593f8ba900b4de92142370f8', '', NULL, '{"purged":true}', NULL),
	(27, 'cfeaf1c90012f6d143d7d049b6576b22', 'e718ac5900fe3f7a8365e25bcc8fc0da', 'memory', 'b45277a145eabef3e17d79fa7b53e21d', 117313870276395008, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'dcc6d9566e908a214d200b670b637051', '', NULL, '{"purged":true,"digest:5-43967-bc64efda280eed52":true,"duplicate:53212509686e0e7c900a6a2981a14d8f:635f2fbdffbf77c7c1a0422321142563":true}', NULL),
	(29, '1b2e8cf66f5b5321602c6f2f083ff4a9', '1c6fbc9e575ae59daa30842a9cc50ffd', 'memory', '', 117313870277967872, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'acfef66cf8322db147161da4c0879322', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The cache timeout is 60 seconds"}', NULL),
	(30, '07ec7b5c089567c2e1bc56213f638bf0', '1c6fbc9e575ae59daa30842a9cc50ffd', 'memory', '1b2e8cf66f5b5321602c6f2f083ff4a9', 117313870278819840, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '63b7670a74052f4912788ad987047e6d', '', NULL, '{"forgotten":true}', NULL),
	(31, '3ed5ca0ea63a7bb6733c168fd906e8a9', '1b82cd51eb25b059bebdff32c3e21725', 'decision', '', 117313870278819841, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '63b7670a74052f4912788ad987047e6d', '1b82cd51eb25b059bebdff32c3e21725', NULL, '{"status":"decided","forgotten":false,"kept":["809b3ef42ac04819ad47546c501c89c9"],"about:1c6fbc9e575ae59daa30842a9cc50ffd":true,"about:809b3ef42ac04819ad47546c501c89c9":true}', NULL),
	(32, 'c44de741ef4e2638002dac8569fdc066', 'a6dbf0eabaa54fb7d99c2daf6040355f', 'memory', '', 117313870279344128, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '883f7055ab09815bd773fe3a43a221ef', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The API listens on port 8080"}', NULL),
	(33, '96a00547680003c793e751fc51380496', '35c4250eb729bb806fce3a00fd74fd3e', 'memory', '', 117313870279933952, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'a8918abfca14ec4d3983a600b78061f7', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The API listens on port 9090"}', NULL),
	(34, '3951646cf09860954b46a6592eb5fe60', '65d25ee12c6381da5d3cbd4fd9a52967', 'memory', '', 117313870280654848, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '45a8d5d84cb48587f5e02f6d7f43c62f', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"A save that is undone"}', NULL),
	(35, '00a1d7d5a00c1217cc904d3dd845aac5', '65d25ee12c6381da5d3cbd4fd9a52967', 'memory', '3951646cf09860954b46a6592eb5fe60', 117313870281244672, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '2b31eb16ab42405a88c4c8028ad9621c', '', '45a8d5d84cb48587f5e02f6d7f43c62f', '{"forgotten":true}', NULL),
	(36, '145df47dfe67ee6cef01f697ea155bb5', 'd517a8c024717d9b22e59f349def16f0', 'candidate', '', 117313870282752000, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '871782e946cd892b6f3996849f38ddd8', '', NULL, '{"text":"Always use pnpm, never npm.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s0:s0-0":true,"quote:343fd950":{"text":"Always use pnpm, never npm.","role":"user","place":0,"session":"s0","message":"s0-0","at":1790000000000}}', NULL),
	(37, '8c649ee83afe5bfcd9593f4e0d41d5ba', '05f2f08c1cf12c46f1dcc9e4224bb115', 'candidate', '', 117313870284062720, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '1614541dc077992f9b782289268a5263', '', NULL, '{"text":"From now on, always write commit messages in the imperative.","source":"summarizer","effect":"add","kind":"preference","importance":5,"origin":"claude-code","rank":63,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s1:s1-0":true,"quote:7a44e37e":{"text":"From now on, always write commit messages in the imperative.","role":"user","place":0,"session":"s1","message":"s1-0","at":1790000000000}}', NULL),
	(38, 'c2bcbe7e9eb85861d9a12f66aaffee46', 'd4fb4fc9b58d1138b11026f70ab3d3c3', 'candidate', '', 117313870285373440, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '48b6e762c191a82437841ede236fbc73', '', NULL, '{"text":"Never deploy on Fridays.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s2:s2-0":true,"quote:48751464":{"text":"Never deploy on Fridays.","role":"user","place":0,"session":"s2","message":"s2-0","at":1790000000000}}', NULL),
	(39, '945da0bc9127705a302c969c51843194', 'db788d822eccf35bb561ea41fd5844be', 'candidate', '', 117313870286618624, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '1cc6b91877a7adab4b3704e4476452f2', '', NULL, '{"text":"Always indent YAML with two spaces.","source":"summarizer","effect":"add","kind":"preference","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:s3:s3-0":true,"quote:7a43c3b9":{"text":"Always indent YAML with two spaces.","role":"user","place":0,"session":"s3","message":"s3-0","at":1790000000000}}', NULL),
	(40, '8a86d6f4c628d8454ee63da41b8d2344', '897de7189f2a2690cf2b6f9313931860', 'memory', '', 117313870286946304, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '56e0d2697fb4cbbc9d95551e2153ee11', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"claude-code","text":"Always indent YAML with two spaces.","kind":"preference","importance":4,"source:session:s3:s3-0":true}', NULL),
	(41, 'fe7e0eabd7fb7eb7c85f74ca8a565218', '897de7189f2a2690cf2b6f9313931860', 'memory', '8a86d6f4c628d8454ee63da41b8d2344', 117313870287142912, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '56e0d2697fb4cbbc9d95551e2153ee11', '', NULL, '{"created":1790000000000}', NULL),
	(42, 'd0f9f50d141192272f8fda5ac0829bcb', 'db788d822eccf35bb561ea41fd5844be', 'candidate', '945da0bc9127705a302c969c51843194', 117313870287339520, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '56e0d2697fb4cbbc9d95551e2153ee11', '', NULL, '{"status":"approved","became":"897de7189f2a2690cf2b6f9313931860","about:897de7189f2a2690cf2b6f9313931860":true}', NULL),
	(43, '3b6986be4bf5a4f26549c9298539a666', 'd517a8c024717d9b22e59f349def16f0', 'candidate', '145df47dfe67ee6cef01f697ea155bb5', 117313870287863808, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '27b02d796d5b61b4b611fcb9805b98fd', '', NULL, '{"status":"rejected"}', NULL),
	(44, 'a7f0b45d44cf8dedeefa61f7359155c2', '2d7e53904e7b2b03bea292eb89c0d98c', 'snapshot', '', 117313870288257024, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '2462c0a128acd589d418b1c079a39613', '', NULL, '{"name":"before the refactor","goal":"Fix the checkout page. Always use pnpm, never npm.","decisions":[],"open_steps":[],"files":[],"outcome":"The checkout page is fixed.","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","session":"s0"}', NULL),
	(66, 'e047bfb958e41ebfe36f6dec0d2a3069', 'a25eeee65dff4d0b0d724d395513721e', 'memory', '', 117313870318796800, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'fae1ad67783b722cfdbc283598445284', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Reviews need two approvals","pinned":true}', NULL),
	(45, '935d09ed95b8270a45b429afb15b2254', '705beb966be39d1d5c5da3c8f842e737', 'document', '', 117313870289764352, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '58afe4053509d1ff9c9a331d5bc7e437', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","path":"docs/runbook.md","digest":"710e3286a6df06796d6c2690db120880","passages":2,"content":[{"heading":"Runbook","text":"\nRestart the worker with supervisorctl.\n","unit":"line","spans":[[1,39]],"lines":[[3,3]]},{"heading":"Runbook › 回滚","text":"\n回滚前先备份。","unit":"line","spans":[[1,8]],"lines":[[7,7]]}],"forgotten":false}', NULL),
	(46, '847519bc471e420b29003dd6f242c876', '8687558e74cb32ef1b88fa4424489fe3', 'collection', '', 117313870291402752, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '4d9a73c6ffaf3b0c52d8ac1c4529560b', '', NULL, '{"name":"billing","query":"money","topic":"","tags":["billing"],"kinds":[],"scope":"635f2fbdffbf77c7c1a0422321142563","forgotten":false}', NULL),
	(47, 'f0121094a41d016f0c2e1c1aa21f2085', 'fc133e4134cc821ea7f6e76177a72b52', 'memory', '', 117313870291664896, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '4f2414a65b051ac89a8a765180aa7a3d', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Standup is at nine"}', NULL),
	(48, 'e09599807653a8d52eb126ecdb14d095', 'fc133e4134cc821ea7f6e76177a72b52', 'memory', 'f0121094a41d016f0c2e1c1aa21f2085', 117313870295072768, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '99ea710b4440cd4fb6c978cd4a407597', '', NULL, '{"text":"Standup is at ten"}', NULL),
	(49, 'e176b7ed926d2ceb7c9a38486dff7b90', 'fc133e4134cc821ea7f6e76177a72b52', 'memory', 'f0121094a41d016f0c2e1c1aa21f2085', 117313870294482944, 'a32ff5f28486c4579ea456a03dd3836b', 'first_dev', 'person', 'ea9295343ebd721cfe422cab71fd87a1', '', NULL, '{"text":"Standup is at eleven"}', NULL),
	(50, 'a7d00f0aa12744eb1bdc964059e6b819', 'e3e41d21f898dd616038de1f143509f7', 'memory', '', 117313870299201536, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '0759185415448fe789a7b779ba24b857', '', NULL, '{"text":"Buttons take their colours from the theme.","topic":"web","files":["web/**"],"source":".cursor/rules/web.mdc","triggers_by":"file","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790067601008,"followed":{"file":".cursor/rules/web.mdc","note":"59d35dd4740a9103","words":"e8a466b84ce530bd","said":{"text":"8c0e3e12","topic":"f5cc0690","source":"140302dd","files":"549b3b99"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true}', '8c36fdb6cc0af7f2695ca7bb62063083'),
	(51, '15586567fcd419dd79cecec2d0307adf', 'ad1d21eb5e6f48a10d7bb755ce983df9', 'memory', '', 117313870299201537, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '0759185415448fe789a7b779ba24b857', '', NULL, '{"text":"Format the code with black before a review.","title":"Shop","source":"AGENTS.md","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790067601008,"followed":{"file":"AGENTS.md","note":"5e9c422487352655","words":"0764dda80b64ceac","said":{"text":"8f868adb","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true}', '8c36fdb6cc0af7f2695ca7bb62063083'),
	(52, '4851bf3ab72ebcd4ecd836cc9a6f2c25', '09c8116fd7628fd8c70cca778d86c24b', 'memory', '', 117313870299201538, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '0759185415448fe789a7b779ba24b857', '', NULL, '{"text":"日志一律写到标准输出。","title":"Shop","source":"AGENTS.md","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790067601008,"followed":{"file":"AGENTS.md","note":"397a0abd6a28600a","words":"248161694506ceda","said":{"text":"5d33ff64","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true}', '8c36fdb6cc0af7f2695ca7bb62063083'),
	(53, '4399677df53c18a30e2b75dcb4e00aa0', 'e3e41d21f898dd616038de1f143509f7', 'memory', 'a7d00f0aa12744eb1bdc964059e6b819', 117313870300839936, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '8c36fdb6cc0af7f2695ca7bb62063083', '', NULL, '{"accepted:first_dev":true,"approved:first_dev":"50d4e406e97c06d6c54a74989c91b863"}', NULL),
	(54, 'adb62f8376bb656f009d78193a7b3683', 'ad1d21eb5e6f48a10d7bb755ce983df9', 'memory', '15586567fcd419dd79cecec2d0307adf', 117313870300839937, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '8c36fdb6cc0af7f2695ca7bb62063083', '', NULL, '{"accepted:first_dev":true,"approved:first_dev":"bb12e2dee5e6a66133a5e426755760f1"}', NULL),
	(55, 'c4af673ebb25b16de1abf6222c4d14cb', '09c8116fd7628fd8c70cca778d86c24b', 'memory', '4851bf3ab72ebcd4ecd836cc9a6f2c25', 117313870300839938, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '8c36fdb6cc0af7f2695ca7bb62063083', '', NULL, '{"accepted:first_dev":true,"approved:first_dev":"407845ee72e22022815050168afcc0f6"}', NULL),
	(56, 'f5a6d33c3fe20cadd0d3bbd4a47837df', '626449657e806be3d601e02a06f6945d', 'memory', '', 117313870303723520, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '627454d158705a81bc238219162191d8', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Rebase instead of pushing by force","commands":["git push --force"],"guard":true}', NULL),
	(57, 'a6f646879f94a1953914fb4e2543f44e', 'fd30b31e8315b4ea02b2c15bfa57a910', 'memory', '', 117313870304772096, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '32947014d451990f74f219c36b9753ff', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"每笔退款都要带幂等键","title":"Refunds","kind":"fix","topic":"billing/refunds","importance":4,"files":["api/refunds.py"],"commands":["make refund"],"errors":["DuplicateRefund"],"cues":["adding a refund"],"tag:billing":true}', NULL),
	(58, '913d6da1bd590259e3845346eab52f46', '626449657e806be3d601e02a06f6945d', 'memory', 'f5a6d33c3fe20cadd0d3bbd4a47837df', 117313870306869248, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'd57e52aa1d8fbd22908892a39c1d637e', '', NULL, '{"followed":{"file":"VMEM.md","note":"fa3001d7844f6028","words":"e74c9079f42c61aa","id":"626449657e80","said":{"text":"b2cb1d7f","guard":"b30ee95e","source":"eca4a5ba","commands":"7241ef0d"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"source":"VMEM.md"}', NULL),
	(59, 'c82b42f13868fe291fc1e03bf449cafe', 'fd30b31e8315b4ea02b2c15bfa57a910', 'memory', 'a6f646879f94a1953914fb4e2543f44e', 117313870306869249, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'd57e52aa1d8fbd22908892a39c1d637e', '', NULL, '{"followed":{"file":"VMEM.md","note":"9ec5798b62d7440b","words":"7c447fec66f24ff4","id":"fd30b31e8315","said":{"text":"449e4a04","title":"a593023c","kind":"6b7e47f5","topic":"4acdffaa","importance":"c33cedce","source":"eca4a5ba","files":"e843eeee","commands":"29c7341b","errors":"53fd9866","cues":"06513c89","tags":"b565e40c"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"source":"VMEM.md"}', NULL),
	(60, '6e92fef1e71bcae6ff9f589443311863', '66870901a8e1574722d6c2ad14a52ab9', 'candidate', '', 117313870311194624, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '66aed0dcba353580bfd4d98987cb891f', '', NULL, '{"text":"Set PGPORT=5544 for the dev database.","source":"summarizer","effect":"add","kind":"fix","importance":4,"origin":"claude-code","rank":53,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"","reason_parts":null,"files":["db/**"],"commands":["psql"],"errors":[],"cues":[],"source:session:modelled:modelled-0":true,"quote:22c49bfb":{"text":"listens on 5544","role":"user","place":0,"session":"modelled","message":"modelled-0","at":1790000000000}}', NULL),
	(61, '68f4b1c1c2e9d7a4b7f1bfddc423aa8a', '34097bc0918f161501237e8de17e7075', 'candidate', '', 117313870311194625, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '66aed0dcba353580bfd4d98987cb891f', '', NULL, '{"text":"The office printer is on the second floor.","source":"summarizer","effect":"add","kind":"fact","importance":1,"origin":"claude-code","rank":23,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"archived","reason":"","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"source:session:modelled:modelled-0":true,"quote:22c49bfb":{"text":"printer is upstairs","role":"user","place":0,"session":"modelled","message":"modelled-0","at":1790000000000}}', NULL),
	(62, '8db06fd3fb852abd26e51666dbf68105', '3badd8e6502152bd6036acb464c9f6b3', 'memory', '', 117313870311718912, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '04268fcc76e3d92a64336428f4dbac57', '', NULL, '{}', NULL),
	(63, '6ae71d87f1dffca79282a26e58529305', '3badd8e6502152bd6036acb464c9f6b3', 'memory', '8db06fd3fb852abd26e51666dbf68105', 117313870313095168, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'abd5638ca971c323bdca13ab60973075', '', NULL, '{"purged":true,"digest:8-65060-cf84af08df2d9f0b":true,"duplicate:43e294051470bec456dc9fabf8f7ef6d:635f2fbdffbf77c7c1a0422321142563":true}', NULL),
	(64, '99b9ab37767475e6faaab47a1acc0db8', '5a016e3508545d2c1a1663af3c2c1e91', 'candidate', '', 117313870316175360, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'c90bae18af781235a543c9cb0ec64a94', '', NULL, '{}', NULL),
	(65, '5e04c0de684145271060b1fb3f26871e', '5a016e3508545d2c1a1663af3c2c1e91', 'candidate', '99b9ab37767475e6faaab47a1acc0db8', 117313870317289472, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '4c0eaa4fb144d7c86676a06f6c104127', '', NULL, '{"purged":true,"source:session:purged:purged-0":true,"digest:5-54086-30e153e122668fc7":true}', NULL),
	(67, '6d6bb509f0d256f5e36ad7cb1afd6964', 'b1a27b18b0bc6ba0b0992e1d193b6777', 'memory', '', 117313870319714304, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'af1022f4bc0a219fd4275088358e0414', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Mondays are for planning","pinned":true}', NULL),
	(68, '53cd3a9c09569632a38c5ed9b65a1eb1', '52e733bca6af4f51e6c5b99aa1652409', 'candidate', '', 117313870320369664, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '4659f2e9ffdb3e05d4bf9835165902e7', '', NULL, '{"text":"Reviews need one approval","source":"agent","effect":"update","kind":"fact","importance":3,"origin":"codex","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"An agent wants to change one of your rules.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:a25eeee65dff4d0b0d724d395513721e":true}', NULL),
	(69, '3337592239139e8622c87e5fb7d94778', '7f9be64de9217199fdd559540e8cfa4b', 'candidate', '', 117313870320631808, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '66e7758c66452b83992cc8b3ba863f6e', '', NULL, '{"text":"Mondays are for planning","source":"agent","effect":"forget","kind":"fact","importance":3,"origin":"codex","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"An agent wants to change one of your rules.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:b1a27b18b0bc6ba0b0992e1d193b6777":true}', NULL),
	(70, 'fcfd065297899f012a764edbf0af1003', '8e13a01c21dab8143a429fc78e98cc7e', 'memory', '', 117313870320893952, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '0839030564370889897be2c32dd3d085', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Timestamps are written in UTC"}', NULL),
	(71, '0a6fea575e1ffe69925f737b3456fac6', '3a33fa987258b368e4b0ace7bce134e3', 'scope', '', 117313870321745920, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '883aa9f74c4bd803a26c9ed4331420c3', '', NULL, '{"name":"wiki","key:member:178324fb076222a888a8bdce985c77ed":true,"key:member:54fb2acbdb86f449f540066ad7c9cc5d":true,"key:name:wiki":true}', NULL),
	(72, 'd6e3bd8971824e50b1c05651655640a5', '0dfeb203f2b2c42b29113eaec16ca3be', 'memory', '', 117313870321876992, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '975630c25d772a6294b2282aca75e4c2', '', NULL, '{"scope":"3a33fa987258b368e4b0ace7bce134e3","origin":"python","text":"Timestamps are written in UTC"}', NULL),
	(73, '381f6122f3e35a0218f9b38eca751e5d', 'a85712368941c90556b514f37c18c102', 'memory', '', 117313870322663424, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'e3298f26a4e96205005d1214a58c17fd', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Tax rates are in api/tax.py","files":["api/tax.py"]}', NULL),
	(74, '15dfc54141a0d13eba6ced2f73c76754', '09232c85a0bec3b8a0a989b0134b60dc', 'memory', '', 117313870323449856, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '763c28e2b1e2bd6e331ffa080b81bf83', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"Coupons are checked in api/coupons.py"}', NULL),
	(75, 'f691c844268a348a6af71434ce4be071', 'fe8328b6a2b37303aca11f84b83e489a', 'candidate', '', 117313909558870016, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '9ab3891c65c1ca481b18081d407c2a2b', '', NULL, '{"text":"Timestamps are written in UTC","source":"promoter","effect":"replace","kind":"fact","importance":3,"origin":"","rank":30,"scope":"global","status":"waiting","reason":"It recurs in 2 projects: shop, wiki.","reason_parts":["It recurs in {count} projects: {names}.",{"count":2,"names":"shop, wiki"}],"files":[],"commands":[],"errors":[],"cues":[],"about:8e13a01c21dab8143a429fc78e98cc7e":true,"about:0dfeb203f2b2c42b29113eaec16ca3be":true,"source:promoter:1e097c99eeffd109e1e70248caeabb2d":true,"quote:ff684309":{"text":"Timestamps are written in UTC","role":"memory","place":0,"session":"","message":"","at":1790067601332},"quote:8af01452":{"text":"Timestamps are written in UTC","role":"memory","place":1,"session":"","message":"","at":1790067601347}}', NULL),
	(76, 'a19618539e784363bc83684277b9c6e6', '71002a8d19f7ac341a6503839e7710a0', 'candidate', '', 117313909569814528, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '6c020cbf152dd713ce8ef3c0583c7a73', '', NULL, '{"text":"Logs are somewhere","source":"invalidator","effect":"forget","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"You marked it unhelpful.","reason_parts":null,"files":[],"commands":[],"errors":[],"cues":[],"about:57b9e7df21d395fb497fb9a44d643e96":true,"source:invalidator:63069cd2fce0a919bc7bc2575d97da26":true,"quote:ff684309":{"text":"Logs are somewhere","role":"memory","place":0,"session":"","message":"","at":1790067600507}}', NULL),
	(77, '39743d3e76a007ca25b786d6683eb2bb', '6474a00c710f8a6f496d2af48279175c', 'candidate', '', 117313909570011136, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', 'fcbb5bf82c56bc4605d3db342a015fc6', '', NULL, '{"text":"Tax rates are in api/vat.py","source":"invalidator","effect":"update","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"api/tax.py moved to api/vat.py.","reason_parts":["{old} moved to {new}.",{"old":"api/tax.py","new":"api/vat.py"}],"files":["api/vat.py"],"commands":[],"errors":[],"cues":[],"about:a85712368941c90556b514f37c18c102":true,"source:invalidator:49f818f769e3ad2296800445bbbf8a50":true,"quote:ff684309":{"text":"Tax rates are in api/tax.py","role":"memory","place":0,"session":"","message":"","at":1790067601359}}', NULL),
	(78, 'ff27a4a4cf3dbb226ad4bff65f59848c', '0955ee309a6d9856c44c43ca41cc4335', 'candidate', '', 117313909570207744, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '76b52e2f11a02a697e8f2e3459125b9b', '', NULL, '{"text":"Coupons are checked in api/coupons.py","source":"invalidator","effect":"forget","kind":"fact","importance":2,"origin":"","rank":20,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is stale: api/coupons.py was deleted.","reason_parts":["It is stale: {files} was deleted.",{"files":"api/coupons.py"}],"files":[],"commands":[],"errors":[],"cues":[],"about:09232c85a0bec3b8a0a989b0134b60dc":true,"source:invalidator:a7361b5a883e74a3350ef3dcaabd1e86":true,"quote:ff684309":{"text":"Coupons are checked in api/coupons.py","role":"memory","place":0,"session":"","message":"","at":1790067601371}}', NULL),
	(79, '8db1c22fff039608489975106e227791', '09232c85a0bec3b8a0a989b0134b60dc', 'memory', '15dfc54141a0d13eba6ced2f73c76754', 117313909570207745, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '76b52e2f11a02a697e8f2e3459125b9b', '', NULL, '{"stale":true}', NULL),
	(80, 'e83a597aae47acbfd504f7e0b65a143c', '93fee4705d7c9e8adc16f0ae2a289cdf', 'candidate', '', 117313909570600960, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '1e4587fe56de33cac3551f85ac43f77c', '', NULL, '{"text":"The freeze ends within the minute","source":"invalidator","effect":"forget","kind":"fact","importance":1,"origin":"","rank":10,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It expired on 2026-09-22.","reason_parts":["It expired on {day}.",{"day":"2026-09-22"}],"files":[],"commands":[],"errors":[],"cues":[],"about:70c342bd17a4414bf61b5571daaa0689":true,"source:invalidator:378b2bdda92c13a48ce9dca5cf34afdd":true,"quote:ff684309":{"text":"The freeze ends within the minute","role":"memory","place":0,"session":"","message":"","at":1790067600453}}', NULL),
	(81, 'abbef27e3ad3b5e37f4b6a413065131b', '28fe0fbfc0944c564931cdd2d8c0d80a', 'candidate', '', 117313909574926336, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '17f18ef4fa839e6a0f6e06acc9cf746d', '', NULL, '{"text":"Format the code with ruff before a review.","source":"file","effect":"update","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It changed in AGENTS.md on the main branch.","reason_parts":["It changed in {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"text":"Format the code with ruff before a review.","approved:first_dev":"d0a906762d0e7d76907684b607237d8a","followed":{"file":"AGENTS.md","note":"d21d7d5b01a38bf4","words":"7964946354536f2c","said":{"text":"427bf99a","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"accepted:first_dev":true},"files":[],"commands":[],"errors":[],"cues":[],"about:ad1d21eb5e6f48a10d7bb755ce983df9":true,"source:file:a9007694688a9779bc0f5fe3b98cc873":true}', NULL),
	(82, 'e05a50a57d4fb7390e66f1d7af66caa5', 'cf7233cf4a3da0339435eb981f7f50bf', 'candidate', '', 117313909574926337, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '17f18ef4fa839e6a0f6e06acc9cf746d', '', NULL, '{"text":"Feature flags live in one table.","source":"file","effect":"add","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is new in AGENTS.md on the main branch.","reason_parts":["It is new in {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"text":"Feature flags live in one table.","title":"Shop","source":"AGENTS.md","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790068200264,"followed":{"file":"AGENTS.md","note":"3df389bab09c51ae","words":"fd9961da6bfc766e","said":{"text":"a9cf250b","title":"d0efadee","source":"694fcdd7"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true,"accepted:first_dev":true,"approved:first_dev":"591df6a0f355ecdbf92dba3590fd427b"},"files":[],"commands":[],"errors":[],"cues":[],"source:file:40c275e2e9e59caff8cc28b21467ca36":true}', NULL),
	(83, '58d9be4e9cee33e53713e426a641fa89', '9790d28e426bcd95286516851cf6218a', 'candidate', '', 117313909574926338, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '17f18ef4fa839e6a0f6e06acc9cf746d', '', NULL, '{"text":"日志一律写到标准输出。","source":"file","effect":"forget","kind":"fact","importance":3,"origin":"AGENTS.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It was removed from AGENTS.md on the main branch.","reason_parts":["It was removed from {file} on the main branch.",{"file":"AGENTS.md"}],"sets":{"followed":{"file":"AGENTS.md","note":"397a0abd6a28600a","words":"248161694506ceda","said":{"text":"5d33ff64","title":"d0efadee","source":"694fcdd7"},"gone":"forgotten"},"source":"","forgotten":true},"files":[],"commands":[],"errors":[],"cues":[],"about:09c8116fd7628fd8c70cca778d86c24b":true,"source:file:c50a6e60eb3e8143bd5a337df93065d3":true}', NULL),
	(84, 'a64f7b26dcead1fed07481b937eadf31', '24a44f85437435b78c9a06704fbab256', 'candidate', '', 117313909574926339, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '17f18ef4fa839e6a0f6e06acc9cf746d', '', NULL, '{"text":"Seeding wipes the demo accounts.","source":"file","effect":"add","kind":"fact","importance":3,"origin":"VMEM.md","rank":30,"scope":"635f2fbdffbf77c7c1a0422321142563","status":"waiting","reason":"It is new in VMEM.md on the main branch.","reason_parts":["It is new in {file} on the main branch.",{"file":"VMEM.md"}],"sets":{"text":"Seeding wipes the demo accounts.","title":"Seeding","commands":["make seed"],"guard":true,"source":"VMEM.md","triggers_by":"file","scope":"635f2fbdffbf77c7c1a0422321142563","origin":"Markdown","created":1790068200286,"followed":{"file":"VMEM.md","note":"776f150622f3618a","words":"28ec193dcb78325f","said":{"text":"5c3955c8","title":"6e3aef40","guard":"b30ee95e","source":"eca4a5ba","commands":"c0ed008d"}},"source:rules:35c0965ba0065a16":true,"source:rules:2b379fa53074e02b":true,"source:rules:25f779c9b2cc03a6":true},"files":[],"commands":["make seed"],"errors":[],"cues":[],"source:file:7c8d5459eb3569141cd6b5ac456cc9a8":true}', NULL),
	(85, '32f66eb14850cbc4f28d805f62c6b547', 'daa2ee76332821982634ec32f3222f86', 'scope', '', 117313909579513856, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'system', '975579e070f960bd79263c27438ad34a', '', NULL, '{"name":"blog","key:member:178324fb076222a888a8bdce985c77ed":true,"key:member:54fb2acbdb86f449f540066ad7c9cc5d":true,"key:name:blog":true}', NULL),
	(86, '73d7ba3df32a2ca003bfc42f1b758e5f', '8f597dcb31752bb719a663688eb46aef', 'memory', '', 117313909579644928, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', 'b8dd71931ee552f1b86931672e26770e', '', NULL, '{"scope":"daa2ee76332821982634ec32f3222f86","origin":"python","text":"The blog is static"}', NULL),
	(87, 'bfacd59a27c3f657f080a9008a640e16', '8e7d833e9e4772a9da4fb6f2310ce8be', 'memory', '', 117313909580627968, '7dc399657b02e0bc202652b3edc18ab5', 'first_dev', 'person', '3130ce49f825402d7845c47af06112a5', '', NULL, '{"scope":"635f2fbdffbf77c7c1a0422321142563","origin":"python","text":"The last save, for undo"}', NULL);


INSERT INTO vmem.all_scopes VALUES
	(1, 'global', 'admin/first_dev', 'global', '[]', NULL),
	(2, '635f2fbdffbf77c7c1a0422321142563', '', 'shop', '["remote:example.com/team/shop","root:0ef10ad870a140309aaba0985d4b927f4a4ffb6d"]', NULL),
	(3, 'ff99fcb6bbc5974da70bae8c74fcfbf7', '', 'old-shop', '["member:178324fb076222a888a8bdce985c77ed","member:54fb2acbdb86f449f540066ad7c9cc5d","name:old-shop"]', '635f2fbdffbf77c7c1a0422321142563'),
	(5, '3a33fa987258b368e4b0ace7bce134e3', '', 'wiki', '["member:178324fb076222a888a8bdce985c77ed","member:54fb2acbdb86f449f540066ad7c9cc5d","name:wiki"]', NULL),
	(6, 'daa2ee76332821982634ec32f3222f86', '', 'blog', '["member:178324fb076222a888a8bdce985c77ed","member:54fb2acbdb86f449f540066ad7c9cc5d","name:blog"]', NULL);


INSERT INTO vmem.change_sequence VALUES
	(207);


INSERT INTO vmem.claims VALUES
	('2d0ca4553445f72ebe146cb0d68810da', 'admin/first_dev'),
	('d517a8c024717d9b22e59f349def16f0', 'admin/first_dev'),
	('05f2f08c1cf12c46f1dcc9e4224bb115', 'admin/first_dev'),
	('d4fb4fc9b58d1138b11026f70ab3d3c3', 'admin/first_dev'),
	('db788d822eccf35bb561ea41fd5844be', 'admin/first_dev'),
	('66870901a8e1574722d6c2ad14a52ab9', 'admin/first_dev'),
	('34097bc0918f161501237e8de17e7075', 'admin/first_dev'),
	('5a016e3508545d2c1a1663af3c2c1e91', 'admin/first_dev'),
	('52e733bca6af4f51e6c5b99aa1652409', 'admin/first_dev'),
	('7f9be64de9217199fdd559540e8cfa4b', 'admin/first_dev'),
	('fe8328b6a2b37303aca11f84b83e489a', 'admin/first_dev'),
	('71002a8d19f7ac341a6503839e7710a0', 'admin/first_dev'),
	('6474a00c710f8a6f496d2af48279175c', 'admin/first_dev'),
	('0955ee309a6d9856c44c43ca41cc4335', 'admin/first_dev'),
	('93fee4705d7c9e8adc16f0ae2a289cdf', 'admin/first_dev'),
	('28fe0fbfc0944c564931cdd2d8c0d80a', 'admin/first_dev'),
	('cf7233cf4a3da0339435eb981f7f50bf', 'admin/first_dev'),
	('9790d28e426bcd95286516851cf6218a', 'admin/first_dev'),
	('24a44f85437435b78c9a06704fbab256', 'admin/first_dev');


INSERT INTO vmem.disputes VALUES
	(1, '1b82cd51eb25b059bebdff32c3e21725', 'disagree', '', '1c6fbc9e575ae59daa30842a9cc50ffd', '798d5262337c043b8cad0620f62a5607', '809b3ef42ac04819ad47546c501c89c9', '16c479c1190e5eb78510ba9df31bed4d', NULL, '{"id":"1b82cd51eb25b059bebdff32c3e21725","kind":"disagree","reason":"one says 30 seconds and the other 60 seconds","parties":[{"memory_id":"1c6fbc9e575ae59daa30842a9cc50ffd","content_digest":"798d5262337c043b8cad0620f62a5607"},{"memory_id":"809b3ef42ac04819ad47546c501c89c9","content_digest":"16c479c1190e5eb78510ba9df31bed4d"}],"scope_id":"","details":{"by":"wording","parts":["one says {left} and the other {right}",{"left":"30 seconds","right":"60 seconds"}]},"advice":null}'),
	(2, 'ae76aa27558d851ec4368f82e40cc109', 'disagree', '', '35c4250eb729bb806fce3a00fd74fd3e', '32cb041563aa01979cf549f935d093bd', 'a6dbf0eabaa54fb7d99c2daf6040355f', 'b8e0139c398b389123b65b8623dd63f6', NULL, '{"id":"ae76aa27558d851ec4368f82e40cc109","kind":"disagree","reason":"one says 8080 and the other 9090","parties":[{"memory_id":"35c4250eb729bb806fce3a00fd74fd3e","content_digest":"32cb041563aa01979cf549f935d093bd"},{"memory_id":"a6dbf0eabaa54fb7d99c2daf6040355f","content_digest":"b8e0139c398b389123b65b8623dd63f6"}],"scope_id":"","details":{"by":"wording","parts":["one says {left} and the other {right}",{"left":"8080","right":"9090"}]},"advice":null}'),
	(3, '1abfe4b9c6ff00f9c7a13962c4e847c4', 'edit', '', 'fc133e4134cc821ea7f6e76177a72b52', NULL, NULL, NULL, NULL, '{"id":"1abfe4b9c6ff00f9c7a13962c4e847c4","kind":"edit","reason":"both changed its text","parties":[{"memory_id":"fc133e4134cc821ea7f6e76177a72b52","content_digest":null}],"scope_id":"","details":{"of":"fc133e4134cc821ea7f6e76177a72b52","parts":["both changed its {fields}",{"fields":"text"}]},"advice":null}');


INSERT INTO vmem.file_anchors VALUES
	('api/*.py', 1),
	('$ make', 4),
	('web/*', 40),
	('$ git push --force', 46),
	('! duplicaterefund', 47),
	('$ make refund', 47),
	('api/refunds.py', 47),
	('api/tax.py', 55),
	('**/coupons.py', 56);


INSERT INTO vmem.memory_texts VALUES
	(23, 'The cache timeout is 30 seconds', '{"id":"809b3ef42ac04819ad47546c501c89c9","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.666000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.666000Z","version":"b05a5bc2fcf9145965ff7218905c3264","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'cach
timeout
30
second'),
	(1, 'Money is stored in integer cents', '{"id":"a7e93fbd83eeb564bf950390b591796a","text":"","title":"Money","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"decision","topic":"billing/storage","tags":["billing"],"metadata":{"ticket":7},"importance":5,"pinned":false,"expires_at":null,"origin":"python","files":["api/*.py"],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.373000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.393000Z","version":"3ff7f3242a62879b86617854358aaeb1","cues":["how are prices kept"],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":"2026-09-22T09:00:00.393000Z"}', 'money
store
integ
cent
billing/storage
bill
storag
price
kept'),
	(3, '先迁移数据库，再部署服务', '{"id":"28bcee94c4456f94ff59f565c7e982c7","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":true,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.410000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.410000Z","version":"08867d91ac288cea068c938728c705ca","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', '先迁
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
```', '{"id":"d0ef19119d01cbd14f6e0a05932ced0d","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.426000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.426000Z","version":"9e9022889c02516a6cd904f1bf26684f","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'run
sh
make
check
level
100'),
	(5, 'I keep bees on weekends', '{"id":"2d0ca4553445f72ebe146cb0d68810da","text":"","title":"","scope":"","scope_id":"global","kind":"preference","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.439000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.439000Z","version":"642e9d41cdbfe4e7065348f72edb95b3","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'keep
bee
weekend'),
	(6, 'The freeze ends within the minute', '{"id":"70c342bd17a4414bf61b5571daaa0689","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":"2026-09-22T09:01:00.450000Z","origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.453000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.453000Z","version":"342e409839b8371a8d087ade9d0ff7df","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'freez
end
within
minut'),
	(7, 'The audit lasts a year', '{"id":"5ceb85ce6ccbb3b501fbd83188100a36","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":"2027-09-22T09:00:00.464000Z","origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.467000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.467000Z","version":"e71eabb9dc786d9fb5872e7538e7b387","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'audit
last
year'),
	(51, 'Reviews need two approvals', '{"id":"a25eeee65dff4d0b0d724d395513721e","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":true,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.300000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.300000Z","version":"e047bfb958e41ebfe36f6dec0d2a3069","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'review
need
two
approv'),
	(8, 'Staging runs on the old cluster', '{"id":"94ff68f433efb61dcdd4f40c94190981","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.479000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.489000Z","version":"31a05dad551b53688a94a12c3e908a22","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', ''),
	(10, 'Logs are somewhere', '{"id":"57b9e7df21d395fb497fb9a44d643e96","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":true,"stale":false,"created_at":"2026-09-22T09:00:00.497000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.507000Z","version":"198c2fed387a2a14a97a95bb36c1ec72","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'log
somewher'),
	(13, 'Ask the lead for reviews', '{"id":"e91369496db4c2fc83d7cf80e80da353","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.526000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.548000Z","version":"dba4b19c61113c11b25931d002af1765","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":"2026-09-22T09:00:00.536000Z"}', 'ask
lead
review'),
	(24, 'The cache timeout is 60 seconds', '{"id":"1c6fbc9e575ae59daa30842a9cc50ffd","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.677000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.690000Z","version":"07ec7b5c089567c2e1bc56213f638bf0","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', ''),
	(16, 'Invoices are numbered by year', '{"id":"2fa1d5cc648332c35c69f355746ae18c","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.564000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.564000Z","version":"b21b2a56e99e953923415564dd2790fd","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'invoic
number
year'),
	(12, 'Refunds go through the ledger', '{"id":"28f540a58ce39cb3c9363e7fa4aa98ff","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"opencode","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.515000Z","created_by":"agent","updated_at":"2026-09-22T09:00:00.573000Z","version":"004cc044774f3d70c9cf9ace5be91169","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"agent","approved_by":["first_dev"],"reworded_at":null}', 'refund
go
ledger'),
	(17, 'Refunds go through the ledger', '{"id":"6de50beaa9f68215207bb89c0f54d329","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.573000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.573000Z","version":"004cc044774f3d70c9cf9ace5be91169","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', ''),
	(26, 'The API listens on port 8080', '{"id":"a6dbf0eabaa54fb7d99c2daf6040355f","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.698000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.698000Z","version":"c44de741ef4e2638002dac8569fdc066","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'api
listen
port
8080'),
	(27, 'The API listens on port 9090', '{"id":"35c4250eb729bb806fce3a00fd74fd3e","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.707000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.707000Z","version":"96a00547680003c793e751fc51380496","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'api
listen
port
9090'),
	(52, 'Mondays are for planning', '{"id":"b1a27b18b0bc6ba0b0992e1d193b6777","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":true,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.314000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.314000Z","version":"6d6bb509f0d256f5e36ad7cb1afd6964","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'monday
plan'),
	(28, 'A save that is undone', '{"id":"65d25ee12c6381da5d3cbd4fd9a52967","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":true,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.718000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.727000Z","version":"00a1d7d5a00c1217cc904d3dd845aac5","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', ''),
	(53, 'Timestamps are written in UTC', '{"id":"8e13a01c21dab8143a429fc78e98cc7e","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.332000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.332000Z","version":"fcfd065297899f012a764edbf0af1003","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'timestamp
written
utc'),
	(30, 'Always indent YAML with two spaces.', '{"id":"897de7189f2a2690cf2b6f9313931860","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"preference","topic":"","tags":[],"metadata":{},"importance":4,"pinned":false,"expires_at":null,"origin":"claude-code","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-21T14:13:20Z","created_by":"person","updated_at":"2026-09-22T09:00:00.817000Z","version":"fe7e0eabd7fb7eb7c85f74ca8a565218","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'alway
indent
yaml
two
space'),
	(54, 'Timestamps are written in UTC', '{"id":"0dfeb203f2b2c42b29113eaec16ca3be","text":"","title":"","scope":"","scope_id":"3a33fa987258b368e4b0ace7bce134e3","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.347000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.347000Z","version":"d6e3bd8971824e50b1c05651655640a5","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'timestamp
written
utc'),
	(55, 'Tax rates are in api/tax.py', '{"id":"a85712368941c90556b514f37c18c102","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":["api/tax.py"],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.359000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.359000Z","version":"381f6122f3e35a0218f9b38eca751e5d","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'tax
rate
api/tax.py
api
py'),
	(32, 'Restart the worker with supervisorctl.', '{"id":"e8e9a399d986f0ff74e82ae5cf50a7fc","text":"","title":"Runbook","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.857000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.857000Z","version":"e8e9a399d986f0ff74e82ae5cf50a7fc","cues":[],"citation":{"document_id":"705beb966be39d1d5c5da3c8f842e737","source":"docs/runbook.md","first":3,"last":3,"unit":"line","staged":false},"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":[],"reworded_at":null}', 'runbook
restart
worker
supervisorctl'),
	(33, '回滚前先备份。', '{"id":"418d6a6e0656c1a52072a763397b3c47","text":"","title":"Runbook › 回滚","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.857000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.857000Z","version":"418d6a6e0656c1a52072a763397b3c47","cues":[],"citation":{"document_id":"705beb966be39d1d5c5da3c8f842e737","source":"docs/runbook.md","first":7,"last":7,"unit":"line","staged":false},"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":[],"reworded_at":null}', 'runbook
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
	(36, 'Gift cards never expire.', '{"id":"8ae9ecdb8290457cece793bbf56cfb73","text":"","title":"Draft","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"document","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"kb","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.869618Z","created_by":"person","updated_at":"2026-09-22T09:00:00.869618Z","version":"8ae9ecdb8290457cece793bbf56cfb73","cues":[],"citation":{"document_id":"44a42871188005e042a43d245e20a56a","source":"docs/draft.md","first":3,"last":3,"unit":"line","staged":true},"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":[],"reworded_at":null}', ''),
	(37, 'Standup is at ten', '{"id":"fc133e4134cc821ea7f6e76177a72b52","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:00.886000Z","created_by":"person","updated_at":"2026-09-22T09:00:00.938000Z","version":"e09599807653a8d52eb126ecdb14d095","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":"2026-09-22T09:00:00.938000Z"}', 'standup
ten'),
	(40, 'Buttons take their colours from the theme.', '{"id":"e3e41d21f898dd616038de1f143509f7","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"web","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"Markdown","files":["web/**"],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.008000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.026000Z","version":"4399677df53c18a30e2b75dcb4e00aa0","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":".cursor/rules/web.mdc","triggers_by":"file","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'button
take
colour
theme
web'),
	(41, 'Format the code with black before a review.', '{"id":"ad1d21eb5e6f48a10d7bb755ce983df9","text":"","title":"Shop","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"Markdown","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.008000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.026000Z","version":"adb62f8376bb656f009d78193a7b3683","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"AGENTS.md","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'shop
format
code
black
review'),
	(42, '日志一律写到标准输出。', '{"id":"09c8116fd7628fd8c70cca778d86c24b","text":"","title":"Shop","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"Markdown","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.008000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.026000Z","version":"c4af673ebb25b16de1abf6222c4d14cb","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"AGENTS.md","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'shop
日志
志一
一律
律写
写到
到标
标准
准输
输出
日
志
一
律
写
到
标
准
输
出'),
	(46, 'Rebase instead of pushing by force', '{"id":"626449657e806be3d601e02a06f6945d","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.070000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.118000Z","version":"913d6da1bd590259e3845346eab52f46","cues":[],"citation":null,"commands":["git push --force"],"errors":[],"guard":true,"source":"VMEM.md","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'rebas
instead
push
forc'),
	(47, '每笔退款都要带幂等键', '{"id":"fd30b31e8315b4ea02b2c15bfa57a910","text":"","title":"Refunds","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fix","topic":"billing/refunds","tags":["billing"],"metadata":{},"importance":4,"pinned":false,"expires_at":null,"origin":"python","files":["api/refunds.py"],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:00:01.086000Z","created_by":"person","updated_at":"2026-09-22T09:00:01.118000Z","version":"c82b42f13868fe291fc1e03bf449cafe","cues":["adding a refund"],"citation":null,"commands":["make refund"],"errors":["DuplicateRefund"],"guard":false,"source":"VMEM.md","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'refund
每笔
笔退
退款
款都
都要
要带
带幂
幂等
等键
每
笔
退
款
要
带
幂
等
键
billing/refunds
bill
add'),
	(56, 'Coupons are checked in api/coupons.py', '{"id":"09232c85a0bec3b8a0a989b0134b60dc","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":true,"created_at":"2026-09-22T09:00:01.371000Z","created_by":"person","updated_at":"2026-09-22T09:10:00.229000Z","version":"8db1c22fff039608489975106e227791","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'coupon
check
api/coupons.py
api
py'),
	(58, 'The blog is static', '{"id":"8f597dcb31752bb719a663688eb46aef","text":"","title":"","scope":"","scope_id":"daa2ee76332821982634ec32f3222f86","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:10:00.373000Z","created_by":"person","updated_at":"2026-09-22T09:10:00.373000Z","version":"73d7ba3df32a2ca003bfc42f1b758e5f","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'blog
static'),
	(59, 'The last save, for undo', '{"id":"8e7d833e9e4772a9da4fb6f2310ce8be","text":"","title":"","scope":"","scope_id":"635f2fbdffbf77c7c1a0422321142563","kind":"fact","topic":"","tags":[],"metadata":{},"importance":3,"pinned":false,"expires_at":null,"origin":"python","files":[],"forgotten":false,"unhelpful":false,"stale":false,"created_at":"2026-09-22T09:10:00.388000Z","created_by":"person","updated_at":"2026-09-22T09:10:00.388000Z","version":"bfacd59a27c3f657f080a9008a640e16","cues":[],"citation":null,"commands":[],"errors":[],"guard":false,"source":"","triggers_by":"","written_by":"person","approved_by":["first_dev"],"reworded_at":null}', 'last
save
undo');


INSERT INTO vmem.partitions VALUES
	(1, 1, 3),
	(3, 0, 0),
	(4, 0, 0),
	(-2, 2, 19),
	(5, 1, 3),
	(6, 1, 2),
	(2, 25, 157);


INSERT INTO vmem.postings VALUES
	('30', 2, 23, 1, 4),
	('cach', 2, 23, 1, 4),
	('second', 2, 23, 1, 4),
	('timeout', 2, 23, 1, 4),
	('approv', 2, 51, 1, 4),
	('need', 2, 51, 1, 4),
	('review', 2, 51, 1, 4),
	('two', 2, 51, 1, 4),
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
	('monday', 2, 52, 1, 2),
	('plan', 2, 52, 1, 2),
	('timestamp', 2, 53, 1, 3),
	('utc', 2, 53, 1, 3),
	('written', 2, 53, 1, 3),
	('timestamp', 5, 54, 1, 3),
	('utc', 5, 54, 1, 3),
	('alway', 2, 30, 1, 5),
	('indent', 2, 30, 1, 5),
	('space', 2, 30, 1, 5),
	('ask', 2, 13, 1, 3),
	('lead', 2, 13, 1, 3),
	('review', 2, 13, 1, 3),
	('two', 2, 30, 1, 5),
	('yaml', 2, 30, 1, 5),
	('restart', -2, 32, 1, 4),
	('runbook', -2, 32, 1, 4),
	('runbook', -2, 33, 1, 15),
	('supervisorctl', -2, 32, 1, 4),
	('go', 2, 12, 1, 3),
	('invoic', 2, 16, 1, 3),
	('ledger', 2, 12, 1, 3),
	('number', 2, 16, 1, 3),
	('refund', 2, 12, 1, 3),
	('year', 2, 16, 1, 3),
	('worker', -2, 32, 1, 4),
	('份', -2, 33, 1, 15),
	('先', -2, 33, 1, 15),
	('先备', -2, 33, 1, 15),
	('前', -2, 33, 1, 15),
	('前先', -2, 33, 1, 15),
	('回', -2, 33, 2, 15),
	('回滚', -2, 33, 2, 15),
	('备', -2, 33, 1, 15),
	('备份', -2, 33, 1, 15),
	('滚', -2, 33, 2, 15),
	('滚前', -2, 33, 1, 15),
	('written', 5, 54, 1, 3),
	('api', 2, 55, 1, 6),
	('api/tax.py', 2, 55, 1, 6),
	('py', 2, 55, 1, 6),
	('standup', 2, 37, 1, 2),
	('ten', 2, 37, 1, 2),
	('rate', 2, 55, 1, 6),
	('tax', 2, 55, 2, 6),
	('api', 2, 56, 1, 6),
	('api/coupons.py', 2, 56, 1, 6),
	('check', 2, 56, 1, 6),
	('add', 2, 47, 1, 25),
	('coupon', 2, 56, 2, 6),
	('py', 2, 56, 1, 6),
	('blog', 6, 58, 1, 2),
	('static', 6, 58, 1, 2),
	('last', 2, 59, 1, 3),
	('save', 2, 59, 1, 3),
	('undo', 2, 59, 1, 3),
	('black', 2, 41, 1, 5),
	('button', 2, 40, 1, 5),
	('code', 2, 41, 1, 5),
	('colour', 2, 40, 1, 5),
	('format', 2, 41, 1, 5),
	('review', 2, 41, 1, 5),
	('shop', 2, 41, 1, 5),
	('shop', 2, 42, 1, 20),
	('take', 2, 40, 1, 5),
	('theme', 2, 40, 1, 5),
	('web', 2, 40, 1, 5),
	('一', 2, 42, 1, 20),
	('一律', 2, 42, 1, 20),
	('写', 2, 42, 1, 20),
	('写到', 2, 42, 1, 20),
	('准', 2, 42, 1, 20),
	('准输', 2, 42, 1, 20),
	('出', 2, 42, 1, 20),
	('到', 2, 42, 1, 20),
	('到标', 2, 42, 1, 20),
	('律', 2, 42, 1, 20),
	('律写', 2, 42, 1, 20),
	('志', 2, 42, 1, 20),
	('志一', 2, 42, 1, 20),
	('日', 2, 42, 1, 20),
	('日志', 2, 42, 1, 20),
	('标', 2, 42, 1, 20),
	('标准', 2, 42, 1, 20),
	('输', 2, 42, 1, 20),
	('输出', 2, 42, 1, 20),
	('bill', 2, 47, 2, 25),
	('billing/refunds', 2, 47, 1, 25),
	('forc', 2, 46, 1, 4),
	('instead', 2, 46, 1, 4),
	('push', 2, 46, 1, 4),
	('rebas', 2, 46, 1, 4),
	('refund', 2, 47, 3, 25),
	('带', 2, 47, 1, 25),
	('带幂', 2, 47, 1, 25),
	('幂', 2, 47, 1, 25),
	('幂等', 2, 47, 1, 25),
	('款', 2, 47, 1, 25),
	('款都', 2, 47, 1, 25),
	('每', 2, 47, 1, 25),
	('每笔', 2, 47, 1, 25),
	('笔', 2, 47, 1, 25),
	('笔退', 2, 47, 1, 25),
	('等', 2, 47, 1, 25),
	('等键', 2, 47, 1, 25),
	('要', 2, 47, 1, 25),
	('要带', 2, 47, 1, 25),
	('退', 2, 47, 1, 25),
	('退款', 2, 47, 1, 25),
	('都要', 2, 47, 1, 25),
	('键', 2, 47, 1, 25);


INSERT INTO vmem.receipt_lines VALUES
	('bbece90a8a010cb6bfbf0f6da97b562b', 0, 'b1a27b18b0bc6ba0b0992e1d193b6777', '{"memory_id":"b1a27b18b0bc6ba0b0992e1d193b6777","version":"6d6bb509f0d256f5e36ad7cb1afd6964","why":"pinned","strength":null,"tokens":12,"tier":"pinned","held_back":null,"kind":"memory","text":"- [b1a27b18, pinned] Mondays are for planning","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 1, 'a25eeee65dff4d0b0d724d395513721e', '{"memory_id":"a25eeee65dff4d0b0d724d395513721e","version":"e047bfb958e41ebfe36f6dec0d2a3069","why":"pinned","strength":null,"tokens":12,"tier":"pinned","held_back":null,"kind":"memory","text":"- [a25eeee6, pinned] Reviews need two approvals","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 2, '28bcee94c4456f94ff59f565c7e982c7', '{"memory_id":"28bcee94c4456f94ff59f565c7e982c7","version":"08867d91ac288cea068c938728c705ca","why":"pinned","strength":null,"tokens":18,"tier":"pinned","held_back":null,"kind":"memory","text":"- [28bcee94, pinned] 先迁移数据库，再部署服务","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 3, '897de7189f2a2690cf2b6f9313931860', '{"memory_id":"897de7189f2a2690cf2b6f9313931860","version":"fe7e0eabd7fb7eb7c85f74ca8a565218","why":"in the first block","strength":null,"tokens":13,"tier":"standing","held_back":null,"kind":"memory","text":"- [897de718] Always indent YAML with two spaces.","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 4, '2d0ca4553445f72ebe146cb0d68810da', '{"memory_id":"2d0ca4553445f72ebe146cb0d68810da","version":"642e9d41cdbfe4e7065348f72edb95b3","why":"in the first block","strength":null,"tokens":10,"tier":"standing","held_back":null,"kind":"memory","text":"- [2d0ca455] I keep bees on weekends","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 5, 'fc133e4134cc821ea7f6e76177a72b52', '{"memory_id":"fc133e4134cc821ea7f6e76177a72b52","version":"e09599807653a8d52eb126ecdb14d095","why":"in the first block","strength":null,"tokens":8,"tier":"standing","held_back":null,"kind":"memory","text":"- [fc133e41] Standup is at ten","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 6, 'e91369496db4c2fc83d7cf80e80da353', '{"memory_id":"e91369496db4c2fc83d7cf80e80da353","version":"dba4b19c61113c11b25931d002af1765","why":"in the first block","strength":null,"tokens":10,"tier":"standing","held_back":null,"kind":"memory","text":"- [e9136949] Ask the lead for reviews","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 7, '5ceb85ce6ccbb3b501fbd83188100a36', '{"memory_id":"5ceb85ce6ccbb3b501fbd83188100a36","version":"e71eabb9dc786d9fb5872e7538e7b387","why":"in the first block","strength":null,"tokens":9,"tier":"standing","held_back":null,"kind":"memory","text":"- [5ceb85ce] The audit lasts a year","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 8, '35c4250eb729bb806fce3a00fd74fd3e', '{"memory_id":"35c4250eb729bb806fce3a00fd74fd3e","version":"96a00547680003c793e751fc51380496","why":"in the first block","strength":null,"tokens":17,"tier":"standing","held_back":null,"kind":"memory","text":"- [35c4250e, disagrees with a6dbf0ea] The API listens on port 9090","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 9, 'a6dbf0eabaa54fb7d99c2daf6040355f', '{"memory_id":"a6dbf0eabaa54fb7d99c2daf6040355f","version":"c44de741ef4e2638002dac8569fdc066","why":"in the first block","strength":null,"tokens":17,"tier":"standing","held_back":null,"kind":"memory","text":"- [a6dbf0ea, disagrees with 35c4250e] The API listens on port 8080","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 10, '8e13a01c21dab8143a429fc78e98cc7e', '{"memory_id":"8e13a01c21dab8143a429fc78e98cc7e","version":"fcfd065297899f012a764edbf0af1003","why":"in the first block","strength":null,"tokens":11,"tier":"standing","held_back":null,"kind":"memory","text":"- [8e13a01c] Timestamps are written in UTC","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 11, '809b3ef42ac04819ad47546c501c89c9', '{"memory_id":"809b3ef42ac04819ad47546c501c89c9","version":"b05a5bc2fcf9145965ff7218905c3264","why":"in the first block","strength":null,"tokens":12,"tier":"standing","held_back":null,"kind":"memory","text":"- [809b3ef4] The cache timeout is 30 seconds","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 12, '2fa1d5cc648332c35c69f355746ae18c', '{"memory_id":"2fa1d5cc648332c35c69f355746ae18c","version":"b21b2a56e99e953923415564dd2790fd","why":"in the first block","strength":null,"tokens":11,"tier":"standing","held_back":null,"kind":"memory","text":"- [2fa1d5cc] Invoices are numbered by year","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 13, '28f540a58ce39cb3c9363e7fa4aa98ff', '{"memory_id":"28f540a58ce39cb3c9363e7fa4aa98ff","version":"004cc044774f3d70c9cf9ace5be91169","why":"in the first block","strength":null,"tokens":11,"tier":"standing","held_back":null,"kind":"memory","text":"- [28f540a5] Refunds go through the ledger","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 14, 'ad1d21eb5e6f48a10d7bb755ce983df9', '{"memory_id":"ad1d21eb5e6f48a10d7bb755ce983df9","version":"adb62f8376bb656f009d78193a7b3683","why":"in the first block","strength":null,"tokens":17,"tier":"standing","held_back":null,"kind":"memory","text":"- [ad1d21eb] Shop\n    Format the code with black before a review.","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 15, '09c8116fd7628fd8c70cca778d86c24b', '{"memory_id":"09c8116fd7628fd8c70cca778d86c24b","version":"c4af673ebb25b16de1abf6222c4d14cb","why":"in the first block","strength":null,"tokens":17,"tier":"standing","held_back":null,"kind":"memory","text":"- [09c8116f] Shop\n    日志一律写到标准输出。","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 16, 'd0ef19119d01cbd14f6e0a05932ced0d', '{"memory_id":"d0ef19119d01cbd14f6e0a05932ced0d","version":"9e9022889c02516a6cd904f1bf26684f","why":"in the first block","strength":null,"tokens":21,"tier":"standing","held_back":null,"kind":"memory","text":"- [d0ef1911] Run this:\n    \n    ```sh\n    make ''check'' \\\n      LEVEL=\"100%\"\n    ```","rule":true,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 17, 'topics', '{"memory_id":"topics","version":"","why":"what was left out","strength":null,"tokens":17,"tier":"standing","held_back":null,"kind":"topics","text":"- [topics] memory_recall finds more notes on: billing (2), web (1)","rule":false,"first":true,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 18, 'a7e93fbd83eeb564bf950390b591796a', '{"memory_id":"a7e93fbd83eeb564bf950390b591796a","version":"3ff7f3242a62879b86617854358aaeb1","why":"keyword 1st (money, stored, integer, cents), meaning 1st (cosine 1.00)","strength":"strong","tokens":18,"tier":"relevant","held_back":null,"kind":"memory","text":"- [a7e93fbd, strong match] Money\n    Money is stored in integer cents","rule":true,"first":false,"trigger":null,"evidence":{"cosine":1.0,"meaning_rank":1,"bm25":9.783306121826172,"keyword_rank":1,"words":["money","stored","integer","cents"],"coverage":1.0,"cause":"","place":1}}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 19, 'e6901bfbb10383a7d17afefd6dbe6936', '{"memory_id":"e6901bfbb10383a7d17afefd6dbe6936","version":"","why":"the latest summary","strength":null,"tokens":26,"tier":"pointer","held_back":null,"kind":"summary","text":"- [e6901bfb, 2026-09-21, latest session''s summary] Open it with memory_get to go on with earlier work.","rule":false,"first":false,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 20, '2d7e53904e7b2b03bea292eb89c0d98c', '{"memory_id":"2d7e53904e7b2b03bea292eb89c0d98c","version":"","why":"the latest snapshot","strength":null,"tokens":24,"tier":"pointer","held_back":null,"kind":"snapshot","text":"- [2d7e5390, 2026-09-22, latest snapshot, excerpt; memory_get has the rest] before the refactor","rule":false,"first":false,"trigger":null,"evidence":null}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 21, 'fd30b31e8315b4ea02b2c15bfa57a910', '{"memory_id":"fd30b31e8315b4ea02b2c15bfa57a910","version":"c82b42f13868fe291fc1e03bf449cafe","why":"meaning 2nd (cosine 0.41)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory","text":"","rule":false,"first":false,"trigger":null,"evidence":{"cosine":0.4095432162284851,"meaning_rank":2,"bm25":0.0,"keyword_rank":null,"words":[],"coverage":0.0,"cause":"","place":47}}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 22, '626449657e806be3d601e02a06f6945d', '{"memory_id":"626449657e806be3d601e02a06f6945d","version":"913d6da1bd590259e3845346eab52f46","why":"meaning 3rd (cosine 0.41)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory","text":"","rule":false,"first":false,"trigger":null,"evidence":{"cosine":0.40920311212539673,"meaning_rank":3,"bm25":0.0,"keyword_rank":null,"words":[],"coverage":0.0,"cause":"","place":46}}'),
	('bbece90a8a010cb6bfbf0f6da97b562b', 23, 'a85712368941c90556b514f37c18c102', '{"memory_id":"a85712368941c90556b514f37c18c102","version":"381f6122f3e35a0218f9b38eca751e5d","why":"meaning 10th (cosine 0.18)","strength":null,"tokens":0,"tier":null,"held_back":"below the gate","kind":"memory","text":"","rule":false,"first":false,"trigger":null,"evidence":{"cosine":0.1839156150817871,"meaning_rank":10,"bm25":0.0,"keyword_rank":null,"words":[],"coverage":0.0,"cause":"","place":55}}'),
	('a383be855c06dd883de53f232e2a9110', 0, 'fd30b31e8315b4ea02b2c15bfa57a910', '{"memory_id":"fd30b31e8315b4ea02b2c15bfa57a910","version":"c82b42f13868fe291fc1e03bf449cafe","why":"about api/refunds.py","strength":"strong","tokens":22,"tier":"relevant","held_back":null,"kind":"memory","text":"- [fd30b31e, about api/refunds.py] Refunds\n    每笔退款都要带幂等键","rule":true,"first":false,"trigger":{"kind":"file","pattern":"api/refunds.py","subject":"api/refunds.py","derived":false},"evidence":null}'),
	('a383be855c06dd883de53f232e2a9110', 1, 'a7e93fbd83eeb564bf950390b591796a', '{"memory_id":"a7e93fbd83eeb564bf950390b591796a","version":"3ff7f3242a62879b86617854358aaeb1","why":"about api/refunds.py","strength":"strong","tokens":20,"tier":"relevant","held_back":null,"kind":"memory","text":"- [a7e93fbd, about api/refunds.py] Money\n    Money is stored in integer cents","rule":true,"first":false,"trigger":{"kind":"file","pattern":"api/*.py","subject":"api/refunds.py","derived":false},"evidence":null}');


INSERT INTO vmem.uses VALUES
	('b1a27b18b0bc6ba0b0992e1d193b6777', 20718, 1),
	('a25eeee65dff4d0b0d724d395513721e', 20718, 1),
	('28bcee94c4456f94ff59f565c7e982c7', 20718, 1),
	('897de7189f2a2690cf2b6f9313931860', 20718, 1),
	('2d0ca4553445f72ebe146cb0d68810da', 20718, 1),
	('fc133e4134cc821ea7f6e76177a72b52', 20718, 1),
	('e91369496db4c2fc83d7cf80e80da353', 20718, 1),
	('5ceb85ce6ccbb3b501fbd83188100a36', 20718, 1),
	('35c4250eb729bb806fce3a00fd74fd3e', 20718, 1),
	('a6dbf0eabaa54fb7d99c2daf6040355f', 20718, 1),
	('8e13a01c21dab8143a429fc78e98cc7e', 20718, 1),
	('809b3ef42ac04819ad47546c501c89c9', 20718, 1),
	('2fa1d5cc648332c35c69f355746ae18c', 20718, 1),
	('28f540a58ce39cb3c9363e7fa4aa98ff', 20718, 1),
	('ad1d21eb5e6f48a10d7bb755ce983df9', 20718, 1),
	('09c8116fd7628fd8c70cca778d86c24b', 20718, 1),
	('d0ef19119d01cbd14f6e0a05932ced0d', 20718, 1),
	('fd30b31e8315b4ea02b2c15bfa57a910', 20718, 1),
	('a7e93fbd83eeb564bf950390b591796a', 20718, 2);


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
	(32, 'words', 0, '[0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(33, 'words', 0, '[0.2886749,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.2886749,0.2886749,0.0002883865,0.0002883865,0.2886749,0.0002883865,0.2886749,0.2886749,0.2886749,0.0002883865,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.2886749,0.2886749,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.0002883865,0.2886749]'),
	(36, 'words', 0, '[0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656,0.44721237,0.44721237,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.0004467656,0.44721237,0.0004467656,0.0004467656]'),
	(37, 'words', 0, '[0.00070639513,0.7071015,0.00070639513,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]'),
	(46, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988]'),
	(47, 'words', 0, '[0.00019984806,0.00019984806,0.3998959,0.00019984806,0.2000479,0.00019984806,0.00019984806,0.00019984806,0.2000479,0.00019984806,0.00019984806,0.2000479,0.2000479,0.2000479,0.2000479,0.2000479,0.00019984806,0.2000479,0.00019984806,0.2000479,0.3998959,0.00019984806,0.2000479,0.3998959,0.2000479,0.2000479,0.00019984806,0.00019984806,0.2000479,0.00019984806,0.00019984806,0.00019984806]'),
	(47, 'words', 1, '[0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951]'),
	(51, 'words', 0, '[0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.40838334,0.00040797537,0.8163586,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.40838334,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537,0.00040797537]'),
	(52, 'words', 0, '[0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.0007063951,0.70710146,0.0007063951,0.0007063951]'),
	(53, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075]'),
	(54, 'words', 0, '[0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075]'),
	(55, 'words', 0, '[0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.4472124,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565]'),
	(56, 'words', 0, '[0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565]'),
	(42, 'words', 0, '[0.17156912,0.00017139773,0.34296682,0.17156912,0.00017139773,0.00017139773,0.34296682,0.51436454,0.00017139773,0.17156912,0.34296682,0.00017139773,0.17156912,0.00017139773,0.00017139773,0.00017139773,0.17156912,0.00017139773,0.00017139773,0.00017139773,0.17156912,0.00017139773,0.17156912,0.00017139773,0.00017139773,0.00017139773,0.34296682,0.17156912,0.00017139773,0.00017139773,0.17156912,0.00017139773]'),
	(41, 'words', 0, '[0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.00044676565,0.4472124]'),
	(40, 'words', 0, '[0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.0004994988,0.49999827,0.0004994988,0.49999827,0.0004994988,0.0004994988]'),
	(58, 'words', 0, '[0.00070639513,0.00070639513,0.00070639513,0.7071015,0.00070639513,0.7071015,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513,0.00070639513]'),
	(59, 'words', 0, '[0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.00057677075,0.5773475,0.00057677075]');


INSERT INTO vmem.vmem_version VALUES
	(4);


INSERT INTO vmem.withheld_fields VALUES
	('2f129c59dd15db32bf0256d07cf82e00', 'admin/first_dev', '{"scope":"global","origin":"python","text":"Quillmark reviews slowly, so ask the lead"}');


SELECT pg_catalog.setval('vmem.all_actions_seq_seq', 63, true);


SELECT pg_catalog.setval('vmem.all_memories_num_seq', 59, true);


SELECT pg_catalog.setval('vmem.all_receipts_seq_seq', 2, true);


SELECT pg_catalog.setval('vmem.all_revisions_seq_seq', 87, true);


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


ALTER TABLE ONLY vmem.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (role);


ALTER TABLE ONLY vmem.memory_texts
    ADD CONSTRAINT memory_texts_pkey PRIMARY KEY (memory);


ALTER TABLE ONLY vmem.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (num);


ALTER TABLE ONLY vmem.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (term, scope, memory) INCLUDE (times, length);


ALTER TABLE ONLY vmem.receipt_lines
    ADD CONSTRAINT receipt_lines_pkey PRIMARY KEY (receipt_id, place);


ALTER TABLE ONLY vmem.unassigned_authors
    ADD CONSTRAINT unassigned_authors_pkey PRIMARY KEY (author);


ALTER TABLE ONLY vmem.unexamined
    ADD CONSTRAINT unexamined_pkey PRIMARY KEY (memory);


ALTER TABLE ONLY vmem.uses
    ADD CONSTRAINT uses_pkey PRIMARY KEY (memory_id, day);


ALTER TABLE ONLY vmem.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (memory, model, passage);


ALTER TABLE ONLY vmem.withheld_fields
    ADD CONSTRAINT withheld_fields_pkey PRIMARY KEY (revision_id);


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


ALTER TABLE ONLY vmem.withheld_fields
    ADD CONSTRAINT withheld_fields_revision_id_fkey FOREIGN KEY (revision_id) REFERENCES vmem.all_revisions(id) ON DELETE CASCADE;


ALTER TABLE vmem.all_actions ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_entries ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_links ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_local_state ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_memories ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_receipts ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_revisions ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.all_scopes ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.claims ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.disputes ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.file_anchors ENABLE ROW LEVEL SECURITY;

CREATE POLICY listed ON vmem.claims FOR SELECT USING (true);


CREATE POLICY listed ON vmem.partitions FOR SELECT USING (true);


ALTER TABLE vmem.memory_texts ENABLE ROW LEVEL SECURITY;

CREATE POLICY own ON vmem.all_actions USING (vmem.is_own_role(owner));


CREATE POLICY own ON vmem.all_receipts USING (vmem.is_own_role(owner));


CREATE POLICY own ON vmem.claims USING (vmem.is_own_role(owner));


CREATE POLICY own ON vmem.withheld_fields USING (vmem.is_own_role(owner));


ALTER TABLE vmem.partitions ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.postings ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.receipt_lines ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.unexamined ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.uses ENABLE ROW LEVEL SECURITY;

ALTER TABLE vmem.vectors ENABLE ROW LEVEL SECURITY;

CREATE POLICY visible ON vmem.all_entries USING ((NOT (EXISTS ( SELECT
   FROM vmem.claims c
  WHERE ((c.record_id = all_entries.id) AND (NOT vmem.is_own_role(c.owner)))))));


CREATE POLICY visible ON vmem.all_links USING ((NOT (EXISTS ( SELECT
   FROM vmem.claims c
  WHERE ((c.record_id = all_links.record_id) AND (NOT vmem.is_own_role(c.owner)))))));


CREATE POLICY visible ON vmem.all_local_state USING ((vmem.is_own_role(owner) OR starts_with(area, 'shared:'::text)));


CREATE POLICY visible ON vmem.all_memories USING (((scope IS NULL) OR (abs(scope) IN ( SELECT all_scopes.num
   FROM vmem.all_scopes))));


CREATE POLICY visible ON vmem.all_revisions USING ((NOT (EXISTS ( SELECT
   FROM vmem.claims c
  WHERE ((c.record_id = all_revisions.record_id) AND (NOT vmem.is_own_role(c.owner)))))));


CREATE POLICY visible ON vmem.all_scopes USING (((owner = ''::text) OR vmem.is_own_role(owner)));


CREATE POLICY visible ON vmem.disputes USING ((((left_id IS NULL) OR ( SELECT true
   FROM vmem.all_memories m
  WHERE (m.id = disputes.left_id))) AND ((right_id IS NULL) OR ( SELECT true
   FROM vmem.all_memories m
  WHERE (m.id = disputes.right_id)))));


CREATE POLICY visible ON vmem.file_anchors USING (( SELECT true
   FROM vmem.all_memories m
  WHERE (m.num = file_anchors.memory)));


CREATE POLICY visible ON vmem.memory_texts USING (( SELECT true
   FROM vmem.all_memories m
  WHERE (m.num = memory_texts.memory)));


CREATE POLICY visible ON vmem.partitions USING ((abs(num) IN ( SELECT all_scopes.num
   FROM vmem.all_scopes)));


CREATE POLICY visible ON vmem.postings USING ((abs(scope) IN ( SELECT all_scopes.num
   FROM vmem.all_scopes)));


CREATE POLICY visible ON vmem.receipt_lines USING (( SELECT true
   FROM vmem.all_receipts r
  WHERE (r.id = receipt_lines.receipt_id)));


CREATE POLICY visible ON vmem.unexamined USING (( SELECT true
   FROM vmem.all_memories m
  WHERE (m.num = unexamined.memory)));


CREATE POLICY visible ON vmem.uses USING ((NOT (EXISTS ( SELECT
   FROM vmem.claims c
  WHERE ((c.record_id = uses.memory_id) AND (NOT vmem.is_own_role(c.owner)))))));


CREATE POLICY visible ON vmem.vectors USING (( SELECT true
   FROM vmem.all_memories m
  WHERE (m.num = vectors.memory)));


ALTER TABLE vmem.withheld_fields ENABLE ROW LEVEL SECURITY;

