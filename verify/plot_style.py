"""The look that all figures share."""

from typing import Any

# Colour-blind-safe colours with one meaning each, throughout the report.
PRINTED = "#D55E00"
CORRECTED = "#0072B2"
EXTENSION = "#009E73"
SIMULATED = "#222222"
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9")

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "font.family": "serif",
    "mathtext.fontset": "cm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 3,
}
