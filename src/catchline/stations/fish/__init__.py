"""Fish: a line-laser scan says where to cut the head."""

from catchline.core.columns import Column
from catchline.core.lazy import Lazy
from catchline.core.station import Station, Streaming

FISH = Station(
    name="fish",
    summary="A line-laser scan says where to cut the head.",
    inputs=(Column("file", "file", "the scan", ("文件", "文件名", "filename", "path")),),
    settings=(
        Column("step_mm", "number", "distance between profiles, along the belt", ("步距",)),
        Column("pitch_mm", "number", "distance between a profile's points", ("点距",)),
    ),
    labels=(
        Column(
            "head_mm",
            "number",
            "from the snout to the gill cover's trailing edge",
            ("头长",),
            interval=("head_low_mm", "head_high_mm"),
            drag_panel="fish",
        ),
    ),
    methods={},
    decode=Lazy(f"{__name__}.files:decode"),
    encode=Lazy(f"{__name__}.files:encode"),
    simulator=Lazy(f"{__name__}.simulator:simulate"),
    wiring=Lazy(f"{__name__}.wiring:WIRING"),
    paper_split=(50 / 204, 1),
    shown=("head_mm", "head_low_mm", "head_high_mm", "length_mm", "give_away_g"),
    lot_measures=("length_mm", "head_mm", "give_away_g"),
    streaming=Streaming(
        "profiles", Lazy(f"{__name__}.splitter:FishSplitter"), Lazy(f"{__name__}.simulator:stream")
    ),
)
