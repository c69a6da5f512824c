"""The crab paper's figures of each image step."""

from collections.abc import Iterator

import numpy as np

from catchline.core.declaration.exhibits import Exhibit, Figure, Omission, Plot, Series
from catchline.core.declaration.paper import Animals
from catchline.stations.crab.paper import measuring
from catchline.stations.crab.paper.options import Measuring
from catchline.stations.crab.paper.sex import SexByTemplate, scores_of
from catchline.vision.images import Image, to_grey

# Figure 6's poor settings: centres this near each other, and far more votes than a shell gets.
_CROWDED_PX, _TOO_MANY_VOTES = 20, 1000
_MOST_CIRCLES = 30


def _photo(crabs: Animals, name: str, sex: str | None = None) -> Image | None:
    """Of the first crab that training did not refuse."""
    fitting = (c for c in crabs if not c.refusal and sex in (None, c.labels.get("sex")))
    photos = (crab.load().arrays.get(name) for crab in fitting)
    return next((photo for photo in photos if photo is not None), None)


def preprocessing(crabs: Animals, options: Measuring) -> Iterator[Exhibit]:
    photo = next((p for name in ("back", "belly") if (p := _photo(crabs, name)) is not None), None)
    if photo is None:
        yield Omission("Figures 3 and 4", "Grey and median filter", "The sheet has no sound photo.")
        return
    grey = to_grey(photo)
    yield Figure(
        "Figure 3",
        "Weighted grey",
        (Plot("As taken", image=photo), Plot("0.299 R + 0.587 G + 0.114 B", image=grey)),
        "This camera is greyscale, as the paper's is, so nothing changes." * (photo.ndim == 2),
    )
    filtered = measuring.preprocess(photo, "back", options.median_px)
    # The middle of whatever differs most from the ground.
    away = np.abs(filtered - np.median(filtered))
    half_px = min(grey.shape) // 10
    row, column = np.median(np.nonzero(away >= away.max() / 2), axis=1).astype(int)
    detail = tuple(slice(max(at - half_px, 0), at + half_px) for at in (row, column))
    yield Figure(
        "Figure 4",
        f"The median filter, {options.median_px} x {options.median_px} pixels",
        (
            Plot("Filtered", image=filtered),
            Plot("A detail, before", image=grey[detail]),
            Plot("The same detail, after", image=filtered[detail]),
        ),
        columns=3,
    )


def template_match(
    training: Animals, test: Animals, reader: SexByTemplate | None, options: Measuring
) -> Exhibit:
    title = "Male and female bellies, and the template's best match"
    if reader is None:
        return Omission("Figure 5", title, "The template needs a male's belly photo, with its sex.")
    plots = [Plot("The template", image=reader.template.upright)]
    scores = []
    for colour, sex in enumerate(("male", "female")):
        if (photo := _photo([*test, *training], "belly", sex)) is not None:
            belly, step = measuring.small_belly(photo, options)
            score, corners = reader.template.match(belly)
            x_px, y_px = step * corners[[0, 1, 2, 3, 0]].T
            square = Series("line", "", x_px, y_px, colour=1)
            plots.append(Plot(f"A {sex}: score {score:.2f}", series=[square], image=photo))
        alike = [crab for crab in test if crab.labels.get("sex") == sex]
        found = np.array(scores_of(alike, reader.template, options), dtype=float)
        scores.append(Series("dots", "", found, np.full(len(found), colour)))
    limit = Series("guide", "learned limit", [reader.limit] * 2, [-0.5, 1.5])
    plots.insert(
        1, Plot("The test crabs", "score", "", [*scores, limit], y_names=("male", "female"))
    )
    return Figure(
        "Figure 5",
        title,
        plots,
        f"A score of {reader.limit:.2f} or more is read as male. That limit is learned from the "
        "training crabs, because the paper's 0.7 belongs to another formula.",
    )


def hough_circles(crabs: Animals, options: Measuring) -> Exhibit:
    title = "Hough circles, under three settings"
    if (photo := _photo(crabs, "back")) is None:
        return Omission("Figure 6", title, "The sheet has no sound back photo.")
    grey = measuring.preprocess(photo, "back", options.median_px)
    strict = options.model_copy(update={"min_votes": _TOO_MANY_VOTES})
    settings = {
        "Centres may be close": measuring.hough_circles(grey, options, _CROWDED_PX),
        "Too many votes needed": measuring.hough_circles(grey, strict),
        "As used": measuring.hough_circles(grey, options),
    }
    plots = [
        Plot(
            f"{name}: {len(circles)} found",
            series=[Series("line", "", *each.rim(), colour=1) for each in circles[:_MOST_CIRCLES]],
            image=grey,
        )
        for name, circles in settings.items()
    ]
    note = (
        "The circle's diameter is taken as the shell's length, and the mean grey inside it as the "
        f"shell's colour. The radius may be {options.min_radius:.1%} to {options.max_radius:.1%} "
        "of the photo's short side, which spans the shells of the training crabs."
    )
    return Figure("Figure 6", title, plots, note, columns=3)
