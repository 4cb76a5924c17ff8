-- What a row quotes, for a purge to find: ids between line ends, '' for nothing, or NULL if it does not say.
ALTER TABLE local_state ADD COLUMN about TEXT;
UPDATE local_state SET about = CASE area
    WHEN 'summaries' THEN char(10) || 'session:' || json_extract(value, '$.session') || char(10)
        || json_extract(value, '$.scope_id') || char(10)
    WHEN 'recent-messages' THEN char(10) || 'session:' || name || char(10)
    WHEN 'staged-text' THEN char(10) || name || char(10)
    ELSE ''
END;

-- An empty store has no older indexes to derive again.
INSERT INTO local_state (area, name, value, about)
SELECT 'index', 'version', '1', '' WHERE NOT EXISTS (SELECT 1 FROM revisions);
