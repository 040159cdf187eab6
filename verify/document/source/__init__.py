"""From the files of a document to its formulas, prose and comments, each with its place."""
