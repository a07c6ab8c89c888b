"""Where the project's own files are."""

from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ASSETS = ROOT / "assets"


def plotly_script() -> Path:
    """The installed package's own, so that nothing comes from the network."""
    plotly = find_spec("plotly")
    assert plotly and plotly.origin
    return Path(plotly.origin).parent / "package_data" / "plotly.min.js"
