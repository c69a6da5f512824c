"""An oyster station that lives only here: proof that a station costs one declaration."""

import numpy as np

from catchline.core.columns import Column
from catchline.core.declaration.station import Specimen, Station
from catchline.core.errors import InputError
from catchline.core.loading.lazy import Lazy
from catchline.core.marks import Mark, Panel
from catchline.core.method import Method, Options
from catchline.core.piece import Piece
from catchline.core.verdict import Verdict


class Knock(Options):
    margin: float = 0.1
    window: int = 32


def decode(cells):
    try:
        return Piece({"knock": np.load(cells["file"])})
    except (KeyError, OSError, ValueError) as error:
        raise InputError(f"Cannot read the knock: {error}") from None


def encode(piece, folder, stem):
    np.save(folder / f"{stem}.npy", piece.arrays["knock"])
    return {"file": f"{stem}.npy"}


def simulate(rng, *, drift=0.0):
    meat_g = rng.uniform(5, 15)
    knock = rng.normal(meat_g + 10 * drift, 3, 32)
    return Specimen(
        Piece({"knock": knock}), {"meat_g": meat_g, "plump": meat_g > 10}, f"bed{rng.integers(6)}"
    )


def level(piece, window):
    if not piece.arrays["knock"].any():
        raise InputError("The knock is silent.")
    return float(piece.arrays["knock"][:window].mean())


def features(piece):
    return {"level": level(piece, 32), "spread": float(piece.arrays["knock"].std())}


def fit(examples, options, seed):
    pairs = [(each.measure(level, options.window), each.labels["meat_g"]) for each in examples]
    pairs = [pair for pair in pairs if pair[0] is not None]
    if len(pairs) < 3:
        raise InputError("Training needs 3 oysters.")
    return {"line": np.polyfit(*np.transpose(pairs), 1)}


def build(state, options):
    def inspect(piece):
        meat_g = float(np.polyval(state["line"], level(piece, options.window)))
        values = {
            "meat_g": meat_g,
            "low_g": meat_g - 1,
            "high_g": meat_g + 1,
            "plump": meat_g > 10,
            "confidence": float(1 / (1 + np.exp(-3 * abs(meat_g - 10)))),
        }
        knock = piece.arrays["knock"]
        panel = Panel(
            "knock", "sample", "level", (Mark("curve", "knock", range(len(knock)), knock),)
        )
        return Verdict.judged(values, ["Too near."] * (abs(meat_g - 10) < options.margin), (panel,))

    return inspect


def fit_mean(examples, options, seed):
    return {"line": np.array([0, np.mean([each.labels["meat_g"] for each in examples])])}


LINE = Method("a straight line", Knock, fit, build, adjustable=frozenset({"margin"}))
MEAN = Method("the mean", Knock, fit_mean, build)

TOY = Station(
    name="oyster",
    summary="A knock tells how full an oyster is.",
    inputs=(Column("file", "file", "the knock"),),
    settings=(),
    labels=(
        Column("plump", "flag", "over 10 g", confidence="confidence"),
        Column("meat_g", "number", "the meat's weight", interval=("low_g", "high_g")),
    ),
    methods={"default": Lazy("tests.toy:LINE")},
    baselines={"mean": Lazy("tests.toy:MEAN")},
    decode=Lazy("tests.toy:decode"),
    encode=Lazy("tests.toy:encode"),
    simulator=Lazy("tests.toy:simulate"),
    features=Lazy("tests.toy:features"),
    shown=("plump", "meat_g"),
    watched=("meat_g",),
    lot_keys=("plump",),
    lot_measures=("meat_g",),
)
