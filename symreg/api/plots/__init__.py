"""Pictures of fits and of iterations."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symreg.api.fitted import Fit
    from symreg.api.plots.canvas import Plot
    from symreg.api.run import Run


def plot(subject: "Fit | Run", kind: str = "fit", **options: Any) -> "Plot":
    """Draws one of `kinds.KINDS`. Matplotlib is loaded only now."""
    from symreg.api.plots.kinds import draw

    return draw(subject, kind, options)
