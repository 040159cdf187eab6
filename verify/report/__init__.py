"""Results as a terminal table, JSON, Markdown and a LaTeX report."""
