-- No table changes. A purge's marks move from its tombstone to local state, where vmem 0.2 would not look for
-- them, so it must no longer open the store. The indexes of an empty store need no deriving again.
UPDATE local_state SET value = '2' WHERE area = 'index' AND name = 'version' AND NOT EXISTS (SELECT 1 FROM revisions);
