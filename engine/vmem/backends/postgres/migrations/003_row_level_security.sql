-- A private row's `owner` is ROLE/AUTHOR. Policies keep roles apart, and the views divide one role's rows by author.

-- Functions that run as the tables' owner keep this path, so that no caller's objects can stand in for vmem's.
SELECT set_config('search_path', format('%I, pg_temp', current_schema()), true);

-- The roles that `vmem team` has admitted. It is empty until the team is set up.
CREATE TABLE members (role TEXT PRIMARY KEY);

-- Schema 1 did not record roles. Its authors' rows are owned by /AUTHOR until an administrator assigns them.
CREATE TABLE unassigned_authors (author TEXT PRIMARY KEY);
INSERT INTO unassigned_authors
    SELECT owner FROM claims UNION SELECT owner FROM all_actions UNION SELECT owner FROM all_receipts
    UNION SELECT owner FROM all_local_state WHERE area NOT LIKE 'shared:%';
DELETE FROM all_scopes WHERE id = 'global' AND owner NOT IN (SELECT author FROM unassigned_authors);
UPDATE all_scopes SET owner = '/' || owner WHERE id = 'global';
UPDATE claims SET owner = '/' || owner;
UPDATE all_actions SET owner = '/' || owner;
UPDATE all_receipts SET owner = '/' || owner;
UPDATE all_local_state SET owner = '/' || owner;

ALTER TABLE all_scopes ADD CHECK ((id = 'global') = (owner <> ''));
ALTER TABLE claims ALTER owner SET DEFAULT current_setting('vmem.owner');
ALTER TABLE all_actions ALTER owner SET DEFAULT current_setting('vmem.owner');
ALTER TABLE all_receipts ALTER owner SET DEFAULT current_setting('vmem.owner');
ALTER TABLE all_local_state ALTER owner SET DEFAULT current_setting('vmem.owner');

-- The whole of a revision that was made in private, where `all_revisions` holds only what was later shared.
CREATE TABLE withheld_fields (
    revision_id TEXT COLLATE "C" PRIMARY KEY REFERENCES all_revisions (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    fields TEXT NOT NULL
);

-- SET ROLE does not change session_user, and quoting keeps one role's name from starting another's.
CREATE FUNCTION is_own_role(owner TEXT) RETURNS BOOLEAN LANGUAGE sql STABLE PARALLEL SAFE
    RETURN starts_with(owner, quote_ident(session_user) || '/');

-- A subquery reads its table under that table's policy. Scalar ones stay index lookups in any plan.
CREATE POLICY own ON all_actions USING (is_own_role(owner));
CREATE POLICY own ON all_receipts USING (is_own_role(owner));
CREATE POLICY own ON withheld_fields USING (is_own_role(owner));
CREATE POLICY own ON claims USING (is_own_role(owner));
CREATE POLICY listed ON claims FOR SELECT USING (true);
CREATE POLICY visible ON all_local_state USING (is_own_role(owner) OR starts_with(area, 'shared:'));
CREATE POLICY visible ON receipt_lines USING ((SELECT true FROM all_receipts r WHERE r.id = receipt_id));
CREATE POLICY visible ON all_scopes USING (owner = '' OR is_own_role(owner));
CREATE POLICY visible ON all_memories USING (scope IS NULL OR abs(scope) IN (SELECT num FROM all_scopes));
CREATE POLICY visible ON postings USING (abs(scope) IN (SELECT num FROM all_scopes));
CREATE POLICY visible ON partitions USING (abs(num) IN (SELECT num FROM all_scopes));
CREATE POLICY listed ON partitions FOR SELECT USING (true);
CREATE POLICY visible ON memory_texts USING ((SELECT true FROM all_memories m WHERE m.num = memory));
CREATE POLICY visible ON file_anchors USING ((SELECT true FROM all_memories m WHERE m.num = memory));
CREATE POLICY visible ON vectors USING ((SELECT true FROM all_memories m WHERE m.num = memory));
CREATE POLICY visible ON unexamined USING ((SELECT true FROM all_memories m WHERE m.num = memory));
CREATE POLICY visible ON all_revisions USING (NOT EXISTS
    (SELECT FROM claims c WHERE c.record_id = all_revisions.record_id AND NOT is_own_role(c.owner)));
CREATE POLICY visible ON all_links USING (NOT EXISTS
    (SELECT FROM claims c WHERE c.record_id = all_links.record_id AND NOT is_own_role(c.owner)));
CREATE POLICY visible ON all_entries USING (NOT EXISTS
    (SELECT FROM claims c WHERE c.record_id = all_entries.id AND NOT is_own_role(c.owner)));
CREATE POLICY visible ON uses USING (NOT EXISTS
    (SELECT FROM claims c WHERE c.record_id = memory_id AND NOT is_own_role(c.owner)));
CREATE POLICY visible ON disputes USING (
    (left_id IS NULL OR (SELECT true FROM all_memories m WHERE m.id = left_id))
    AND (right_id IS NULL OR (SELECT true FROM all_memories m WHERE m.id = right_id)));

DO $$
DECLARE name TEXT;
BEGIN
    FOR name IN SELECT DISTINCT tablename FROM pg_policies WHERE schemaname = current_schema() LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION is_mine(owner TEXT) RETURNS BOOLEAN LANGUAGE sql STABLE PARALLEL SAFE
    RETURN owner = current_setting('vmem.owner');
CREATE OR REPLACE VIEW scopes AS SELECT * FROM all_scopes WHERE owner IN ('', current_setting('vmem.owner'));
CREATE OR REPLACE VIEW memories AS SELECT * FROM all_memories WHERE scope IS NULL
    OR abs(scope) NOT IN (SELECT num FROM all_scopes WHERE owner NOT IN ('', current_setting('vmem.owner')));

-- Otherwise a view reads as its owner, whom no policy binds.
ALTER VIEW scopes SET (security_invoker = true);
ALTER VIEW memories SET (security_invoker = true);
ALTER VIEW revisions SET (security_invoker = true);
ALTER VIEW entries SET (security_invoker = true);
ALTER VIEW links SET (security_invoker = true);
ALTER VIEW actions SET (security_invoker = true);
ALTER VIEW receipts SET (security_invoker = true);
ALTER VIEW local_state SET (security_invoker = true);
