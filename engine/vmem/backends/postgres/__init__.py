"""PostgreSQL with pgvector: one store for several machines and people."""
