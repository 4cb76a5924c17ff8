-- What a row quotes, for a purge to find: ids between line ends, '' for nothing, or NULL if it does not say.
ALTER TABLE all_local_state ADD COLUMN about TEXT;
UPDATE all_local_state SET about = CASE area
    WHEN 'summaries' THEN E'\nsession:' || (value::json ->> 'session') || E'\n' || (value::json ->> 'scope_id') || E'\n'
    WHEN 'recent-messages' THEN E'\nsession:' || name || E'\n'
    WHEN 'staged-text' THEN E'\n' || name || E'\n'
    ELSE ''
END;
CREATE OR REPLACE VIEW local_state AS SELECT * FROM all_local_state WHERE is_mine(owner) OR area LIKE 'shared:%';
