"""The picture that stands in for a demo where there is no kernel."""

from base64 import b64encode
from html import escape

from .animation import drawn
from .frames import frame
from .packing import small_png
from .player import Player

# Running the cell alone would not do in a lesson, where it needs those above.
REVIVE = "For the live demo, select this cell: Kernel > Restart Kernel and Run up to Selected Cell."

# Jupyter shows the still or the live demo that follows it, never both, nor a widget's remains.
EITHER = (
    "<style>"
    ".jp-OutputArea-child:has(.p170-still):has(+ .jp-OutputArea-child .p170-stage),"
    ".jp-OutputArea-child:has(.p170-still) + .jp-OutputArea-child:not(:has(.p170-stage))"
    "{display:none !important}"
    "</style>"
)


def still(player: Player) -> dict[str, str]:
    """An output for a notebook. Its text does not depend on how far the run has got."""
    lanes = f", a race of {' against '.join(player.lanes)}" if player.racing else ""
    alt = (
        f"Still from a live demo of {player.picture.problem}{lanes}: the state, beside its "
        f"{next(iter(player.picture.traces.values()))} against the moves tried. {REVIVE}"
    )
    scene = frame(player)
    scene |= {"charts": scene["charts"][:1], "status": [{"caption": [(REVIVE, "ink")]}]}
    png = b64encode(small_png(drawn(player.picture, scene))).decode()
    image = f'<img class="p170-still" alt="{escape(alt)}" src="data:image/png;base64,{png}">'
    return {"image/png": png, "text/html": EITHER + image, "text/plain": alt}
