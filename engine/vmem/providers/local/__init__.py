"""Models that run in process: fetched once, converted to int8 for CTranslate2, and kept in the cache."""
