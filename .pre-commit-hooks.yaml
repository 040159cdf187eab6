- id: derivata
  name: derivata
  description: Check the derivations in LaTeX, Markdown, Quarto and Jupyter files.
  entry: derivata check
  language: python
  files: \.(tex|ltx|md|markdown|qmd|[Rr]md|ipynb)$
  # It uses every core itself, and must see a main file together with the files that it includes.
  require_serial: true
