"""The kinds of plot. To add one, add a row."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from matplotlib import pyplot

from symreg.api.curve import CurveFit
from symreg.api.fitted import Fit
from symreg.api.linear import LinearFit
from symreg.api.logistic import LogisticFit
from symreg.api.plots import classes, degrees, fits, losses
from symreg.api.plots.canvas import Plot, panels
from symreg.api.run import Run
from symreg.errors import SymregError


@dataclass(frozen=True)
class Kind:
    """`draw` takes the axes, the subject, and the kind's own options as keywords."""

    draw: Callable[..., None]
    subjects: tuple[type, ...]


KINDS = {
    "fit": Kind(fits.overview, (Fit,)),
    "squares": Kind(fits.squares, (LinearFit, CurveFit)),
    "bands": Kind(fits.bands, (Fit,)),
    "residuals": Kind(fits.residuals, (Fit,)),
    "normal": Kind(fits.normal, (LinearFit, CurveFit)),
    "contours": Kind(losses.contours, (Fit,)),
    "degrees": Kind(degrees.degrees, (LinearFit,)),
    "compare": Kind(classes.compare, (LogisticFit,)),
    "boundary": Kind(classes.boundary, (LogisticFit,)),
    "loss": Kind(losses.loss, (Run,)),
    "path": Kind(losses.path, (Run,)),
}


def draw(subject: Fit | Run, kind: str, options: Mapping[str, Any]) -> Plot:
    """On new axes, or on the option `ax`."""
    parts = [subject, subject.run] if isinstance(subject, Fit) else [subject]
    offered = {name: part for name, each in KINDS.items() for part in parts if isinstance(part, each.subjects)}
    name = str(kind).lower()
    if name not in offered:
        hint = " For the steps of a descent, fit with a `method`." if name in ("loss", "path") else ""
        raise SymregError(f"There is no plot {kind!r} of this. Its plots are: {', '.join(offered)}.{hint}")
    painter, settings = KINDS[name].draw, dict(options)
    allowed = [*list(inspect.signature(painter).parameters)[2:], "ax"]
    if unknown := [option for option in settings if option not in allowed]:
        raise SymregError(f"The plot {name!r} has no option {unknown[0]!r}. Its options are: {', '.join(allowed)}.")
    axes = settings.pop("ax", None) or panels()[1][0]
    try:
        with np.errstate(all="ignore"):
            painter(axes, offered[name], **settings)
    except SymregError:
        if "ax" not in options:
            pyplot.close(cast(Plot, axes.figure))
        raise
    return cast(Plot, axes.figure)
