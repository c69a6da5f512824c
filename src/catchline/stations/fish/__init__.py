"""Fish: a line-laser scan says where to cut the head."""

from catchline.core.columns import Column
from catchline.core.declaration.station import Station, Streaming
from catchline.core.loading.lazy import Lazy

FISH = Station(
    name="fish",
    summary="A line-laser scan says where to cut the head.",
    inputs=(Column("file", "file", "the scan", ("文件", "文件名", "filename", "path")),),
    settings=(
        Column("step_mm", "number", "distance between profiles, along the belt", ("步距", "步长")),
        Column("pitch_mm", "number", "distance between a profile's points", ("点距",)),
        Column("z_scale_mm", "number", "height of one level, in a 16-bit scan", ("高度比例",)),
        Column("mm_per_unit", "number", "a cloud's unit, if not mm or metres", ("单位长度",)),
    ),
    labels=(
        Column(
            "head_mm",
            "number",
            "from the snout to the gill cover's trailing edge",
            ("头长",),
            interval=("head_low_mm", "head_high_mm"),
            plausible=(10, 300),
            drag_panel="fish",
        ),
        Column("weight_g", "number", "the whole fish's weight, if known", ("重量", "体重")),
    ),
    baselines={
        "length-ratio": Lazy(f"{__name__}.methods.baselines:LENGTH_RATIO"),
        "fixed-knife": Lazy(f"{__name__}.methods.baselines:FIXED_KNIFE"),
    },
    row_scores=Lazy(f"{__name__}.methods.cut:yield_scores"),
    watched=(
        "length_mm",
        "width_mm",
        "thickness_mm",
        "head_mm",
        "groove_clarity",
        "height_noise_mm",
    ),
    sensor_health=("height_noise_mm",),
    decode=Lazy(f"{__name__}.io:decode"),
    encode=Lazy(f"{__name__}.io:encode"),
    simulator=Lazy(f"{__name__}.simulator:simulate"),
    plc_mapping=Lazy(f"{__name__}.plc:PLC_MAPPING"),
    translations=Lazy(f"{__name__}.text:TRANSLATIONS"),
    preview=Lazy(f"{__name__}.measure.panels:preview"),
    features=Lazy(f"{__name__}.measure.features:features"),
    paper=Lazy(f"{__name__}.paper.experiments:PAPER"),
    paper_split=(50 / 204, 1),
    shown=("head_mm", "head_low_mm", "head_high_mm", "length_mm", "weight_g", "give_away_g"),
    main_label="head_mm",
    lot_keys=("size_class",),
    lot_measures=("length_mm", "head_mm", "give_away_g", "weight_g"),
    lot_figures=Lazy(f"{__name__}.yields:lot_figures"),
    lot_figure_values=("headed_g", "trunk_g", "cut_mm", "meat_g_per_mm"),
    streaming=Streaming(
        "profiles", Lazy(f"{__name__}.splitter:FishSplitter"), Lazy(f"{__name__}.simulator:stream")
    ),
)
