"""Draws the manual's pictures of simulated animals: `python -m scripts.draw_docs`."""

import io
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import catchline
from catchline.core.model import Model
from catchline.core.verdict import Verdict
from catchline.formats.pictures import COLOURS, render
from catchline.formats.pictures.relief import relief

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def first_ok(model: Model, answers: dict[str, object], **options: object) -> Verdict:
    """The first simulated animal that is `ok`, with these answers."""
    simulate = model.station.simulator.get()
    for seed in range(100):
        verdict = model.inspect(simulate(np.random.default_rng(seed), **options).piece)
        if verdict.status == "ok" and answers.items() <= verdict.values.items():
            return verdict
    raise SystemExit(f"No simulated {model.station.name} was ok with {answers}.")


def trained(station: str, count: int, simulated: dict[str, str], **options: str) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        sheet = catchline.simulate(station, folder, count=count, options=simulated)
        return catchline.train(station, sheet, options=options)


def save(name: str, verdict: Verdict) -> None:
    picture = Image.open(io.BytesIO(render(verdict))).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png")


def draw_overview(verdicts: dict[str, Verdict]) -> None:
    """Each verdict's first panel, side by side, cropped to its marks where it is a photo."""
    figure = Figure(figsize=(12, 2.9), layout="constrained")
    for axes, (title, verdict) in zip(figure.subplots(1, 4), verdicts.items(), strict=True):
        panel = verdict.panels[0]
        if (image := panel.pixels()) is not None:
            shown = relief(image) if image.dtype.kind == "f" else image
            axes.imshow(shown, extent=panel.extent)
        for mark, colour in zip(panel.marks, cycle(COLOURS)):
            if mark.kind == "span":
                axes.axvspan(*mark.x, color=COLOURS[3], alpha=0.3, linewidth=0)
            elif mark.kind == "outline":
                axes.fill(mark.x, mark.y, fill=False, color=colour, linewidth=2)
            elif mark.kind == "curve":
                axes.plot(mark.x, mark.y, color=colour, linewidth=0.7 if image is None else 2.5)
        if image is not None and panel.extent is None:
            x, y = np.mean(panel.marks[0].x), np.mean(panel.marks[0].y)
            reach = image.shape[0] / 3
            axes.set(xlim=(x - 1.3 * reach, x + 1.3 * reach), ylim=(y + reach, y - reach))
        axes.set(title=title, xticks=[], yticks=[], box_aspect=1 / 1.3)
    figure.supxlabel("Simulated animals", fontsize="medium")
    figure.savefig(IMAGES / "stations.png", dpi=100)


def main() -> None:
    touch = first_ok(trained("shrimp", 120, {}), {"shell": True})
    camera_model = trained("shrimp", 40, {"senses": "camera"}, photo_features="colour")
    camera = first_ok(camera_model, {"shell": True}, senses="camera")
    crab = first_ok(trained("crab", 24, {}, sex_features="apron", grading="recipe"), {})
    fish = first_ok(catchline.untrained("fish"), {}, species="carp")
    verdicts = {"shrimp": touch, "shrimp-camera": camera, "crab": crab, "fish": fish}
    for name, verdict in verdicts.items():
        save(name, verdict)
    draw_overview(
        {
            "Shrimp by whisker: shell left": touch,
            "Shrimp by camera: shell left": camera,
            f"Crab: {crab.values['sex']}, {crab.values['grade']} grade": crab,
            f"Fish: cut at {fish.values['cut_mm']:.0f} mm": fish,
        }
    )


if __name__ == "__main__":
    main()
