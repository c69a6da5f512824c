"""From a photo to a verdict."""

import math
from typing import Any

import cv2
import numpy as np

from catchline.core.marks import Mark
from catchline.core.method import State
from catchline.core.piece import Piece
from catchline.core.reasons import Reason
from catchline.core.verdict import Verdict
from catchline.stations.shrimp import sizes, text
from catchline.stations.shrimp.measure.camera import features, reasons
from catchline.stations.shrimp.measure.camera.body import COLUMNS, ROWS, Body, find_body
from catchline.stations.shrimp.measure.camera.midline import sample
from catchline.stations.shrimp.measure.camera.quality import measure_quality
from catchline.stations.shrimp.methods.camera.checks import (
    Array,
    Scale,
    check_maps,
    overview,
    peaks,
)
from catchline.stations.shrimp.methods.camera.photo_checks import photo_doubts
from catchline.stations.shrimp.methods.camera.sizing import weight_g
from catchline.stations.shrimp.panels import photo_panel
from catchline.vision import familiarity
from catchline.vision.backbone import PATCH_PX, Backbone
from catchline.vision.images import is_grey, to_grey, to_rgb

# The region marked is where the suspicion is at least this share of its peak.
_MARKED_SHARE = 0.65


class CameraInspector:
    """`catch_share` is None where another sense answers for it."""

    def __init__(self, state: State, send_back_share: float, catch_share: float | None) -> None:
        self._state = state
        self._backbone = Backbone(state["backbone"]) if state["backbone"] else None
        self._send_back_share, self._catch_share = send_back_share, catch_share

    def __call__(self, piece: Piece) -> Verdict:
        photo = piece.arrays["photo"]
        body = find_body(photo)
        surface, descriptions = features.levelled(body), self._state["descriptions"]
        if "colour" in descriptions and not is_grey(photo):
            description = descriptions["colour"]
        else:
            description, surface = descriptions["grey"], to_rgb(to_grey(surface))
        patches = features.patch_features(surface, self._backbone)[None]
        shapes = features.shape_features(body)[None]
        maps = check_maps(description["checks"], patches, shapes)
        found, scale = peaks(maps), Scale(description["usual"])
        departure, limit = float(scale.departure(found)[0]), scale.limit(self._send_back_share)
        shell = departure > limit

        quality = measure_quality(photo, body)
        size = self._size(body, piece.facts.get("mm_per_px"), shell)
        doubts = photo_doubts(self._state, quality, size.get("length_mm"))
        if not shell:
            doubts += self._catch_doubts(description, departure)
        elif not (
            "shell" in found
            and scale.score("shell", found["shell"])[0] > limit
            and familiarity.distance(description["familiarity"], overview(patches, shapes))[0]
            <= description["familiarity_limit"]
        ):
            doubts.append(reasons.UNLIKE_PEELED())
        regions = _suspect_regions(body, maps, scale) if shell else []
        probability = 0.5 + math.tanh((departure - limit) / 2) / 2
        values = {
            "shell": shell,
            "confidence": probability if shell else 1 - probability,
            "shell_probability": probability,
            "departure": departure / limit,
            "shell_boxes_px": [
                [*each.min(axis=0).tolist(), *each.max(axis=0).tolist()] for each in regions
            ],
            **size,
            "belt_grey": quality.belt_grey,
            "body_grey": quality.body_grey,
            "blur": quality.blur,
        }
        marks = [*_body_marks(body), *(Mark("outline", "shell", *each.T) for each in regions)]
        return Verdict.judged(values, doubts, (photo_panel(photo, marks),))

    def _size(self, body: Body, mm_per_px: float | None, shell: bool) -> dict[str, float]:
        if not mm_per_px:
            return {}
        size, laws = {"length_mm": body.length_px * mm_per_px}, self._state["weight_laws"]
        own, other = ("shell_on", "peeled") if shell else ("peeled", "shell_on")
        if law := laws[own] or laws[other]:
            size["weight_g"] = weight_g(law, features.bulk_features(body, mm_per_px))
            size |= sizes.counts(size["weight_g"])
        return size

    def _catch_doubts(self, description: State, departure: float) -> list[Reason]:
        """A peeled answer must depart less than all but a share of held-out shell-on shrimp."""
        shell_on = description["held_out_shell"]
        if self._catch_share is None or not len(shell_on):
            return []
        limit = shell_on[max(0, math.floor((1 - self._catch_share) * (len(shell_on) + 1)) - 1)]
        if departure < limit:
            return []
        sent_back = float(np.mean(description["held_out_peeled"] >= limit))
        return [text.TOO_CLOSE(catch_percent=100 * self._catch_share, sent_back=sent_back)]


def catch_note(state: State, send_back_share: float) -> Reason:
    """What is known of the share of shell-on shrimp that the camera catches."""
    description = state["descriptions"].get("colour") or state["descriptions"]["grey"]
    shell_on, percent = description["held_out_shell"], 100 * send_back_share
    if not len(shell_on):
        return reasons.CATCH_UNMEASURED(percent=percent)
    caught = np.count_nonzero(shell_on > Scale(description["usual"]).limit(send_back_share))
    return reasons.CATCH_MEASURED(caught=caught, count=len(shell_on), percent=percent)


def _body_marks(body: Body) -> list[Mark]:
    return [
        Mark("outline", "body", *body.outline.points_px.T),
        Mark("curve", "midline", *body.midline_px[::3].T),
    ]


def _suspect_regions(body: Body, maps: dict[str, Array], scale: Scale) -> list[Any]:
    """Polygons in the photo. Each window's score is shared out over the patches that it covers."""
    suspicion = np.zeros((ROWS, COLUMNS))
    for name, (own,) in maps.items():
        if name != "shape":
            rows, columns = ROWS - own.shape[0] + 1, COLUMNS - own.shape[1] + 1
            scores = np.pad(scale.score(name, own), ((rows - 1,), (columns - 1,)), "edge")
            spread = cv2.blur(scores, (columns, rows), anchor=(0, 0))[:ROWS, :COLUMNS]
            suspicion += np.maximum(spread, 0) ** 2
    marked = (suspicion >= _MARKED_SHARE**2 * suspicion.max()).astype(np.uint8)
    pixels = np.kron(marked, np.ones((PATCH_PX, PATCH_PX), np.uint8))
    contours = cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    return [sample(body.places_px, each[::4, 0]) for each in contours]
