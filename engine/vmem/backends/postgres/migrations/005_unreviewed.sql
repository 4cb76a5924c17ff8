-- A project's unreviewed notes are indexed under a row of `all_scopes` that, like `global`, is one person's own.

SELECT set_config('search_path', format('%I, pg_temp', current_schema()), true);

ALTER TABLE all_scopes DROP CONSTRAINT all_scopes_check;
ALTER TABLE all_scopes ADD CHECK ((id = 'global' OR starts_with(id, 'unreviewed:')) = (owner <> ''));

CREATE FUNCTION own_scope() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.owner := current_setting('vmem.owner');
    RETURN NEW;
END $$;
CREATE TRIGGER own_unreviewed BEFORE INSERT ON all_scopes
    FOR EACH ROW WHEN (starts_with(NEW.id, 'unreviewed:')) EXECUTE FUNCTION own_scope();

-- After `erase_copies`: take the candidates that it erased out of their owners' indexes.
CREATE FUNCTION erase_unreviewed() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    erased BIGINT[] := ARRAY(
        SELECT m.num FROM all_scopes s JOIN all_memories m ON m.scope = s.num AND m.state IN ('live', 'forgotten')
        WHERE starts_with(s.id, 'unreviewed:') AND NOT EXISTS (SELECT FROM all_entries e WHERE e.id = m.id));
BEGIN
    WITH dropped AS (
        DELETE FROM postings p USING all_memories m, memory_texts t, string_to_table(t.terms, E'\n') word
        WHERE m.num = ANY(erased) AND t.memory = m.num AND (p.term, p.scope, p.memory) = (word, m.scope, m.num)
        RETURNING p.scope, p.memory, p.length)
    UPDATE partitions SET indexed_memories = indexed_memories - memories, indexed_terms = indexed_terms - terms
        FROM (SELECT scope, count(*), sum(length) FROM (SELECT DISTINCT * FROM dropped) notes GROUP BY scope)
            totals (scope, memories, terms)
        WHERE num = totals.scope;
    DELETE FROM disputes d USING all_memories m WHERE m.num = ANY(erased) AND m.id IN (d.left_id, d.right_id);
    DELETE FROM memory_texts WHERE memory = ANY(erased);
    DELETE FROM file_anchors WHERE memory = ANY(erased);
    DELETE FROM vectors WHERE memory = ANY(erased);
    DELETE FROM unexamined WHERE memory = ANY(erased);
    UPDATE all_memories SET state = 'gone', changed = (SELECT value FROM change_sequence), scope = NULL,
        home_scope_id = NULL, sameness = NULL, content_digest = NULL, expires = NULL WHERE num = ANY(erased);
END $$;

REVOKE ALL ON FUNCTION erase_unreviewed FROM PUBLIC;
