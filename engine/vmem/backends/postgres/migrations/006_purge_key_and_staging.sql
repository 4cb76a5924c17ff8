SELECT set_config('search_path', format('%I, pg_temp', current_schema()), true);

-- The key of the purge index. Teammates share it, since each must recognise what another has purged.
CREATE TABLE purge_key AS SELECT replace(gen_random_uuid()::text || gen_random_uuid()::text, '-', '') AS value;

-- A staged passage, with its text, vectors and conflicts, is hidden from other roles until it is published.
ALTER TABLE all_memories ADD COLUMN stager TEXT;
UPDATE all_memories m SET stager = (SELECT min(owner) FROM all_local_state WHERE area = 'staging' AND name = m.document_id)
    WHERE state = 'staged';
CREATE POLICY staged ON all_memories AS RESTRICTIVE USING (state <> 'staged' OR is_own_role(stager));

CREATE FUNCTION own_staged() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.stager := current_setting('vmem.owner');
    RETURN NEW;
END $$;
CREATE TRIGGER own_staged BEFORE INSERT OR UPDATE OF state ON all_memories
    FOR EACH ROW WHEN (NEW.state = 'staged') EXECUTE FUNCTION own_staged();

-- A passage's id derives from its words, so two people can stage the same one. The later takes its row, and the
-- earlier makes it again from their own staged text when they publish.
CREATE FUNCTION take_staged(ids TEXT[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    taken BIGINT[] := ARRAY(
        SELECT num FROM all_memories WHERE id = ANY(ids) AND state = 'staged' AND is_own_role(stager) IS NOT TRUE);
BEGIN
    DELETE FROM disputes d USING all_memories m WHERE m.num = ANY(taken) AND m.id IN (d.left_id, d.right_id);
    DELETE FROM memory_texts WHERE memory = ANY(taken);
    DELETE FROM vectors WHERE memory = ANY(taken);
    DELETE FROM all_memories WHERE num = ANY(taken);
END $$;

REVOKE ALL ON FUNCTION take_staged FROM PUBLIC;
