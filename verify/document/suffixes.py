"""Which files are documents, and of what kind. Any other is read as a claims file."""

LATEX_SUFFIXES = (".tex", ".ltx")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
NOTEBOOK_SUFFIX = ".ipynb"
DOCUMENT_SUFFIXES = (*LATEX_SUFFIXES, *MARKDOWN_SUFFIXES, NOTEBOOK_SUFFIX)
