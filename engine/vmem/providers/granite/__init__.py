"""The default embedder: granite-embedding-107m-multilingual, as int8 on CTranslate2."""
