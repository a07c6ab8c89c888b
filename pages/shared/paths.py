"""Where the app's files are."""

from core.paths import ASSETS as ASSETS
from core.paths import ROOT as ROOT

PAGES = {  # by the name that scenes and lessons use, in the order of their numbers
    path.stem.partition("_")[2].lower(): f"pages/{path.name}"
    for path in sorted((ROOT / "pages").glob("*.py"), key=lambda p: int(p.stem.partition("_")[0]))
}
