"""Which files are documents. Any other is read as a claims file."""

DOCUMENT_SUFFIXES = (".tex", ".ltx", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")
