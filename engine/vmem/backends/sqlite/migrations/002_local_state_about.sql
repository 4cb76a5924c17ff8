-- What a row quotes, for a purge to find: ids between line ends, '' for nothing, or NULL if it does not say.
ALTER TABLE local_state ADD COLUMN about TEXT;
UPDATE local_state SET about = CASE area
    WHEN 'summaries' THEN char(10) || 'session:' || json_extract(value, '$.session') || char(10)
        || json_extract(value, '$.scope_id') || char(10)
    WHEN 'recent-messages' THEN char(10) || 'session:' || name || char(10)
    WHEN 'staged-text' THEN char(10) || name || char(10)
    ELSE ''
END;
