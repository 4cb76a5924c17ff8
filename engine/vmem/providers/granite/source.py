from vmem.providers.local.source import Source, SourceFile

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
DIMENSIONS = 384
MAX_TOKENS = 512
TOKENIZER = SourceFile(
    "sentencepiece.bpe.model", 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"
)
WEIGHTS = SourceFile(
    "model.safetensors", 214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
)
GRANITE = Source(
    REPOSITORY,
    REVISION,
    TOKENIZER,
    WEIGHTS,
    "granite-embedding-107m-multilingual-int8-v1",
    "embedding model",
    "embedder.options.folder",
)
