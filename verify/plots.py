"""Draw a figure into a file."""

import logging
from pathlib import Path

from derivata.verify.claim import Plot
from derivata.verify.judge.context import Context
from derivata.verify.plot_style import RC

_POINTS_PER_INCH = 72  # The unit in which a PDF measures text.


def save_plot(plot: Plot, context: Context, path: Path) -> None:
    """Draw `plot` in the format that the suffix of `path` names."""
    import matplotlib  # Slow to import, and most commands draw nothing.
    from matplotlib.backends.backend_pdf import FigureCanvasPdf
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # It remarks on the dates in TeX's fonts.
    with matplotlib.rc_context(RC):
        layout = ConstrainedLayoutEngine()
        figure = FigureCanvasPdf(Figure(plot.size, dpi=_POINTS_PER_INCH, layout=layout)).figure
        plot.draw(figure, context)
        for axes in figure.axes:
            axes.minorticks_off()  # Those of a logarithmic axis take longer to lay out than all the rest.
        layout.execute(figure)
        figure.set_layout_engine(None)  # With one, saving would draw everything twice.
        # A later run knows by the creator that it may replace the file.
        metadata = {"CreationDate": None, "Creator": "derivata"} if path.suffix == ".pdf" else None
        figure.savefig(path, dpi=150, metadata=metadata)
