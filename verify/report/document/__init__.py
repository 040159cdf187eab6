"""The results on a document: in the terminal, as JSON, as annotations, and as a marked copy."""
