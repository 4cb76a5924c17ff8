-- What a member may have done with the rights of the tables' owner. None of these returns anything.

SELECT set_config('search_path', format('%I, pg_temp', current_schema()), true);

-- Leave `shown` in a shared record's revision, and keep all of its fields for the person who made or imported it.
CREATE FUNCTION withhold(revision TEXT, shown TEXT) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO withheld_fields
        SELECT r.id, coalesce(a.owner, current_setting('vmem.owner')), r.fields
        FROM all_revisions r LEFT JOIN all_actions a ON a.id = coalesce(r.imported_by, r.action)
        WHERE r.id = revision AND r.fields <> shown AND NOT EXISTS (SELECT FROM claims c WHERE c.record_id = r.record_id)
        ON CONFLICT DO NOTHING;
    UPDATE all_revisions r SET fields = shown
        WHERE r.id = revision AND r.fields <> shown AND NOT EXISTS (SELECT FROM claims c WHERE c.record_id = r.record_id);
END $$;

-- A parallel build needs as much shared memory as it may use, and Docker gives a container 64 MB.
CREATE FUNCTION build_vector_index(digest UUID, model TEXT, type TEXT, dimensions INTEGER) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT
SET max_parallel_maintenance_workers = 0 SET maintenance_work_mem = '512MB' AS $$
DECLARE home TEXT := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector');
BEGIN
    EXECUTE format(
        'CREATE INDEX %I ON vectors USING hnsw ((vector::%s.%I(%s)) %s.%I) WHERE model = %L',
        'vectors_' || replace(digest::text, '-', ''), home, type, dimensions, home, type || '_ip_ops', model);
    ANALYZE vectors, all_memories;
END $$;

CREATE FUNCTION drop_vector_index(digest UUID) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    EXECUTE format('DROP INDEX IF EXISTS %I.%I', current_schema(), 'vectors_' || replace(digest::text, '-', ''));
END $$;

-- Lower case, with one space around each word. A character beyond ASCII is a word, as in Chinese.
CREATE FUNCTION spaced_words(words TEXT) RETURNS TEXT LANGUAGE sql STABLE
    RETURN regexp_replace(
        ' ' || regexp_replace(lower(words COLLATE "default"), '[^\x01-\x7f]', ' \& ', 'g') || ' ',
        '[\x01-/:-@\[-`{-\x7f\u00a0-\u00bf\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]+', ' ', 'g');

-- jsonb cannot hold NUL.
CREATE FUNCTION parsed(value TEXT) RETURNS JSONB LANGUAGE sql IMMUTABLE
    RETURN replace(value, E'\\u0000', E'\\u0020')::jsonb;

-- Whether a string in a JSON value holds one of `sentences`. These are listed under their longest words, so
-- that the time does not grow with their number. While they are few, a look for those words spares most of it.
CREATE FUNCTION quotes(value TEXT, sentences JSONB) RETURNS BOOLEAN LANGUAGE sql STABLE STRICT
    RETURN CASE WHEN pg_column_size(sentences) > 10000
        OR EXISTS (SELECT FROM jsonb_object_keys(sentences) word WHERE strpos(lower(value), word) > 0)
    THEN EXISTS (
        SELECT FROM jsonb_path_query(parsed(value), 'strict $.** ? (@.type() == "string")') string,
            LATERAL (SELECT spaced_words(string #>> '{}') OFFSET 0) spaced (words),
            LATERAL (SELECT DISTINCT string_to_table(words, ' ')) split (word),
            jsonb_array_elements_text(sentences -> word) sentence
        WHERE strpos(words, sentence) > 0) END;

-- For a purge of shared records: erase what other people's receipts, candidates and local state hold of them.
CREATE FUNCTION erase_copies(ids TEXT[], scope_ids TEXT[], texts TEXT[], sentences TEXT[], topics TEXT[])
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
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

REVOKE ALL ON FUNCTION withhold, build_vector_index, drop_vector_index, erase_copies FROM PUBLIC;
