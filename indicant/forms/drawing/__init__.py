"""Pictures of forms, rule sets and signals, as SVG, as PNG and for the terminal.

`scene`, `layers`, `lettering`, `canvas` and `picture` know nothing of forms, and serve any diagram.
"""

from indicant.forms.drawing.picture import Picture
from indicant.forms.drawing.styles import STYLES, draw, notebook_svg
from indicant.forms.drawing.timing import waveform

__all__ = ["STYLES", "Picture", "draw", "notebook_svg", "waveform"]
