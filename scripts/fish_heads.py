"""Drawn flanks that train the fish station's head network. No scan goes into them.

A flank is what `measure.fish` resamples: rows that follow the head's taper, from belly to back.
Every length here is in columns, of which a fish has 320.
"""

import cv2
import numpy as np
from numpy.random import Generator

ROWS, FIRST_COLUMN, COLUMNS = 28, 5, 136
# The label of a flank that shows no fish's head.
NO_HEAD = -1.0
_X = np.arange(FIRST_COLUMN, FIRST_COLUMN + COLUMNS, dtype=np.float32)[None]
_PLACE = np.linspace(-1, 1, ROWS, dtype=np.float32)[:, None]


def _bell(x):
    return np.exp(-0.5 * np.minimum(x * x, 40))


def _step(x):
    return 0.5 + 0.5 * np.tanh(x)


class Flank:
    """A smooth body, on which each method draws."""

    def __init__(self, rng: Generator) -> None:
        self.rng, self.between = rng, rng.uniform
        rise = np.minimum(_X / self.between(80, 170), 1.25)
        self.half_width = self.sized(12, 56) * np.sin(np.pi / 2 * rise) ** self.between(0.3, 1)
        self.y = _PLACE * self.half_width
        rise = np.minimum(_X / self.between(50, 130), 1.8)
        ridge = self.between(10, 32) * np.sin(np.pi / 2 * rise) ** self.between(0.3, 0.9)
        off_centre = _PLACE + 0.06 * self.waves(50, 99)
        dome = np.sqrt(np.maximum(1 - (self.between(0.55, 0.9) * off_centre) ** 2, 0.01))
        self.z = ridge * dome + self.between(-2, 2) * _PLACE
        self.z += self.sized(0.03, 0.6) * self.waves(self.between(18, 40), 14)

    def sized(self, least: float, most: float) -> float:
        return float(np.exp(self.between(np.log(least), np.log(most))))

    def sometimes(self, chance: float) -> bool:
        return self.rng.random() < chance

    def waves(self, columns: float, rows: float):
        shape = int(ROWS / rows) + 2, int(COLUMNS / columns) + 2
        knots = self.rng.standard_normal(shape, np.float32)
        return cv2.resize(knots, (COLUMNS, ROWS), interpolation=cv2.INTER_CUBIC)

    def patchy(self, most: float):
        return np.clip(1 + self.between(0, most) * self.waves(60, 8), 0, 2)

    def behind(self, apex_x: float, apex_place: float, sweep: float):
        """The distance behind an arc that bulges towards the tail."""
        aside = np.abs(_PLACE - apex_place)
        arc = sweep * (1 + self.between(-0.35, 0.35) * np.sign(_PLACE - apex_place))
        return _X - apex_x + arc * aside ** self.between(1.5, 2.4)

    def anatomy(self, head: float) -> None:
        between, sized, sometimes = self.between, self.sized, self.sometimes
        # A plain head has only an eye and its arcs, as some species and coarse scans show.
        plain, relief = sometimes(0.2), sized(0.55, 1.7)
        apex, sweep = between(-0.5, 0.5), head * between(0.09, 0.32)
        edge = self.behind(head, apex, sweep) + between(0, 0.5) * self.waves(60, 6)
        on_head = _step(-edge)
        shown = self.patchy(0.1 if plain else 0.55) * _bell(
            (_PLACE - between(-0.4, 0.6)) / sized(0.55, 4)
        )
        depth, width = relief * sized(0.15, 0.9) * (0.15 if sometimes(0.06) else 1), sized(0.8, 2.6)
        if sometimes(0.3):  # The cover gapes, and the groove is the foot of a step down from it.
            drop = _step(-(edge + 1.2 * width) / width) * _bell(edge / between(8, 25))
            self.z += depth * shown * (between(1, 4) * drop - between(0, 0.5) * _bell(edge / width))
        else:
            shoulder = _step((edge - width) / (1.3 * width)) * _bell(edge / between(6, 30))
            self.z += depth * shown * (between(0, 1.8) * shoulder - _bell(edge / width))
        self.z += (
            relief * between(0, 0.6) * _bell((edge + 0.15 * head) / (0.08 * head)) * (not plain)
        )

        if not plain and sometimes(0.3):  # The head is broader than the trunk, or narrower.
            self.z += between(-1.5, 3) * _step(-(edge + between(0, 12)) / between(4, 14))

        # The preopercle, then lesser arcs of the cheek, the jaw and the cover's flap.
        arcs = [(between(0.56, 0.8), sized(0.08, 1))] if sometimes(0.9) else []
        if not plain:
            arcs += [(between(0.2, 0.62), sized(0.05, 0.5)) for _ in range(self.rng.integers(4))]
            arcs += [(between(0.8, 0.94), sized(0.03, 0.2))] * sometimes(0.3)
        for share, depth in arcs:
            line = self.behind(share * head, between(-0.3, 1.2), sweep * between(0.1, 1))
            line = line / sized(0.9, 3)
            shape = between(-1, 1) * np.tanh(line) * _bell(line / 4) * (not plain) - _bell(line)
            extent = _bell((_PLACE - between(-0.5, 0.5)) / sized(0.4, 2))
            self.z += relief * depth * shape * extent * self.patchy(0.4) * on_head
        if not plain:
            face = _step((between(0.5, 0.9) * head - _X) / 8) + between(0.1, 0.5) * on_head
            self.z += relief * sized(0.03, 0.25) * face * self.waves(between(5, 11), between(4, 10))

        eye_x, radius = (
            head * np.clip(self.rng.normal(0.33, 0.06), 0.15, 0.48),
            head * between(0.055, 0.13),
        )
        eye_y = between(0, 1) * min(0.2 * head, 1.1 * float(self.half_width[0, int(eye_x) - 4]))
        away = np.hypot(_X - eye_x, (self.y - eye_y) * between(0.85, 1.3)) / radius
        ball = _bell(1.6 * away) if plain else _step(3 * (1 - away)) * between(-0.5, 1.3)
        pupil = between(0, 1) * _bell(3 * away) * sometimes(0.4)
        bulge = sized(0.25, 1.5) * (0.2 if not plain and sometimes(0.1) else 1)
        self.z += bulge * (ball - pupil - between(0.1, 0.8) * _bell(4 * (away - 1.1)))
        if not plain:
            mouth = np.hypot(_X - between(0.05, 0.25) * head, 8 * (_PLACE - between(-1, 0.3)))
            self.z += between(-1.5, 1.5) * _bell(mouth / between(2, 5))

        if not plain and sometimes(0.6):  # The shoulder girdle.
            line = (edge - head * between(0.07, 0.2)) / sized(1, 2.5)
            self.z -= (
                relief
                * sized(0.05, 0.45)
                * _bell(line)
                * _bell((_PLACE - between(-0.9, 0)) / between(0.2, 0.6))
            )
        if sometimes(0.85):
            self.fin(head * between(0.98, 1.25), head * between(0.5, 0.9), plain)
        self.skin(1 - on_head)

    def fin(self, root_x: float, length: float, plain: bool = False) -> None:
        out = (_X - root_x) / length
        middle = self.between(-1, -0.1) + self.between(-0.4, 0.4) * out
        aside = (_PLACE - middle) / (
            self.between(0.08, 0.25) + self.between(0, 0.25) * np.clip(out, 0, 1)
        )
        blade = (
            _step(out * self.between(10, 40))
            * _step((1 - out) * self.between(3, 20))
            * _bell(aside * aside)
        )
        ragged = 0 if plain else self.sized(0.02, 0.25) * self.waves(self.between(2, 7), 1.5)
        self.z += self.sized(0.3, 2.2) * blade * (1 + ragged)

    def skin(self, where=1.0) -> None:
        size = self.between(0.4, 1.4)
        scales = np.sin((_X + self.y) * size) * np.sin((_X - self.y) * size)
        if self.sometimes(0.3):
            scales = np.sin((_X + self.between(-0.8, 0.8) * np.abs(self.y)) * size)
        lumps = self.sized(0.005, 0.09) * self.waves(self.between(3, 9), self.between(2, 6))
        self.z += where * (self.sized(0.004, 0.07) * scales + lumps)

    def furrow(self, x: float, bend: float) -> None:
        """Runs right across, as the mark of a net or a crease does."""
        y = self.y - self.rng.normal(0, 7)
        line = (_X - x + bend * y * y + self.rng.normal(0, 0.15) * y) / self.sized(0.6, 2.6)
        if self.sometimes(0.25):
            line = self.behind(x, self.between(-0.5, 0.5), self.between(2, 16)) / self.sized(
                0.7, 2.6
            )
        banks = self.between(0, 0.5) * _bell(line / 2.5) * self.sometimes(0.3)
        self.z += self.sized(0.2, 2.2) * self.patchy(0.2) * (banks - _bell(line))

    def foreign_matter(self, head: float) -> None:
        between, sized = self.between, self.sized
        kind = self.rng.integers(5)
        if kind == 0:  # Patches of no particular shape.
            size = sized(4, 22)
            field = self.waves(size * sized(0.5, 2), size / 1.5) - between(0.7, 1.8)
            self.z += (
                sized(0.3, 3)
                * (1 if self.sometimes(0.75) else -1)
                * np.clip(field * sized(1, 8), 0, 1)
            )
            return
        if kind == 1:  # The fish slides under the laser.
            slid = np.clip((_X - head * between(0.3, 1.8)) / sized(2, 30), 0, 1)
            slid = slid - cv2.blur(slid, (int(between(40, 120)), 1))
            rows = (_PLACE + between(-0.8, 0.8) * slid + 1) * (ROWS - 1) / 2
            columns = np.broadcast_to(_X - FIRST_COLUMN, rows.shape).copy()
            self.z = cv2.remap(
                np.float32(self.z), columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
            )
            self.z -= 12 * np.maximum(np.abs(rows / (ROWS - 1) * 2 - 1) - 1, 0) * between(0.5, 2)
            return
        # Flakes, drops and scales: how many, their radius and their height.
        count, radius, height = (
            (7, (3, 16), (0.6, 5)),
            (20, (1, 6), (0.4, 2.5)),
            (16, (2, 8), (0.12, 1)),
        )[kind - 2]
        for _ in range(self.rng.integers(1, count)):
            x, y = _X - head * between(0.2, 1.9), self.y - between(-1, 1) * self.half_width[0, 60]
            size, squash = sized(*radius), sized(0.5, 2) if kind == 2 else 1
            inside = (
                1 - ((x + between(-0.4, 0.4) * y * (kind == 2)) ** 2 + (squash * y) ** 2) / size**2
            )
            steepness = (sized(1, 6), 1, size)[kind - 2]
            self.z += sized(*height) * np.clip(steepness * inside, 0, 1)

    def headless(self) -> None:
        between = self.between
        kind = self.rng.integers(4)
        if kind == 0:  # The face of a cut, and the trunk behind it.
            face = _X - between(0, 35) + between(-1.3, 1.3) * self.y + between(0, 0.03) * self.y**2
            self.z += between(0.2, 2) * np.clip(face, -15, 0)
        if kind < 2:
            self.skin()
            if self.sometimes(0.5):
                self.fin(between(-20, 40), between(30, 70))
            creases = self.rng.integers(2)
        else:
            if self.sometimes(0.6):
                size = self.sized(5, 35)
                self.z += size * self.sized(0.004, 0.1) * self.waves(size, size * between(0.4, 1))
            if self.sometimes(0.3):
                self.skin()
            for _ in range(self.rng.integers(3) * (kind == 3)):  # One fold lies over another.
                edge = self.behind(between(10, 140), between(-1, 1), between(-30, 30))
                self.z += between(-0.5, 0.7) * np.clip(
                    edge * self.rng.choice([-1, 1]), 0, between(2, 20)
                )
            creases = self.rng.integers(5)
        for _ in range(creases):
            self.furrow(between(15, 135), self.rng.normal(0.006, 0.016))

    def scanned(self):
        between, sized = self.between, self.sized
        # Near the snout, and now and then elsewhere, the outer rows slip off the body.
        if self.sometimes(0.7):
            off = np.abs(_PLACE + between(-0.4, 0.4)) - (_X - between(-8, 5)) / between(8, 22)
            self.z -= between(2, 14) * np.clip(off, 0, 1) ** between(1, 2)
        if self.sometimes(0.3):
            self.z -= sized(0.1, 2) * np.maximum(self.waves(sized(3, 20), 14) - 0.5, 0) * _PLACE**8
        z = cv2.GaussianBlur(np.float32(self.z), (0, 0), sized(0.3, 1.5), sigmaY=sized(0.3, 0.9))
        grain = sized(1, 3.5)
        return z + sized(0.006, 0.13) * self.waves(grain, max(grain * between(0.5, 1), 1))


def draw(rng: Generator) -> tuple[np.ndarray, np.ndarray, float, int]:
    """The heights, each column's half width, the groove's column, and the stretch.

    The stretch is 0 for a scan that was squeezed along the belt, 1 for a true one, and 2 for one
    that was drawn out.
    """
    flank = Flank(rng)
    head = float(np.clip(68 * np.exp(rng.normal(0, 0.24)), 34, 122))
    is_fish = flank.sometimes(0.75)
    if is_fish:
        flank.anatomy(head)
        if flank.sometimes(0.22):
            flank.furrow(head * rng.uniform(1.03, 1.9), rng.uniform(-0.004, 0.02))
    else:
        flank.headless()
    if flank.sometimes(0.45 if is_fish else 0.3):
        flank.foreign_matter(head)
    stretch = rng.choice(3, p=(0.06, 0.88, 0.06))
    scale = (flank.sized(1.7, 2.3), flank.sized(0.88, 1.14), flank.sized(0.43, 0.6))[stretch]
    column = head - FIRST_COLUMN if is_fish else NO_HEAD
    return scale * flank.scanned(), scale * flank.half_width[0], column, stretch
