"""The look of every chart, and turning one into files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure

from secmt.report.document import Chart, printable

WIDTH = 5.2
"""Inches. The text is still legible when a phone shrinks the chart."""

INK, MUTED, RULE = "#1c2430", "#5d6877", "#e3e7ec"
COLOURS = ("#1f62b8", "#d9662b", "#17876d", "#8b55b5", "#b8860b", "#c2437a", "#3a9cc4", "#5d6877")


@contextmanager
def chart_style() -> Iterator[None]:
    """Charts are drawn and saved within this, whatever the user's own matplotlib settings."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {
                "text.parse_math": False,  # a `$` in a name is a dollar sign
                "svg.fonttype": "none",
                "svg.hashsalt": "secmt",
                "font.size": 9.5,
                "font.sans-serif": ["DejaVu Sans", "Verdana"],
                "text.color": INK,
                "axes.labelcolor": MUTED,
                "axes.edgecolor": "#b9c1cc",
                "axes.titlesize": 10,
                "axes.titlelocation": "left",
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.axisbelow": True,
                "axes.grid": True,
                "grid.color": RULE,
                "xtick.color": MUTED,
                "ytick.color": MUTED,
                "xtick.major.size": 0,
                "ytick.major.size": 0,
                "xtick.minor.size": 0,
                "legend.frameon": False,
                "legend.fontsize": 9,
            }
        )
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws an SVG's text
        yield


def new_figure(height: float) -> Figure:
    return Figure((WIDTH, height), layout="constrained")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def finish(figure: Figure, name: str, title: str, note: str = "") -> Chart:
    svg, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    figure.set_layout_engine("none")  # laid out once, for both
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Chart(name, title, svg.getvalue(), pdf.getvalue(), note)


def short(label: str, most: int = 34) -> str:
    label = printable(label)
    return label if len(label) <= most else f"{label[: most // 2 - 1]}…{label[-(most // 2) :]}"
