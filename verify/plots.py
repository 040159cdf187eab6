"""Draw a figure into a file."""

import logging
from pathlib import Path

from derivata.verify.claim import Plot
from derivata.verify.judge.context import Context
from derivata.verify.plot_style import RC


def save_plot(plot: Plot, context: Context, path: Path) -> None:
    """Draw `plot` in the format that the suffix of `path` names."""
    import matplotlib  # Slow to import, and most commands draw nothing.
    from matplotlib.figure import Figure

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # It remarks on the dates in TeX's fonts.
    with matplotlib.rc_context(RC):
        figure = Figure(figsize=plot.size)
        plot.draw(figure, context)
        for axes in figure.axes:
            axes.minorticks_off()  # Those of a logarithmic axis take longer to lay out than all the rest.
        # A later run knows by the creator that it may replace the file.
        metadata = {"CreationDate": None, "Creator": "derivata"} if path.suffix == ".pdf" else None
        figure.savefig(path, dpi=150, metadata=metadata)
