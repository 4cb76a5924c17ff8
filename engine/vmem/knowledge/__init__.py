"""The knowledge base: documents that are staged, reviewed, published and searched."""
