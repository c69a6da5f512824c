"""Shrimp: a tactile whisker, a camera or both tell whether shell is left after peeling."""

from catchline.core.columns import Column
from catchline.core.declaration.station import Station, Streaming
from catchline.core.loading.lazy import Lazy

SHRIMP = Station(
    name="shrimp",
    summary="A whisker, a camera or both tell whether shell is left after peeling.",
    inputs=(
        Column("file", "file", "the stroke's recording", ("文件", "文件名", "filename", "path")),
        Column("photo", "file", "the photo from above", ("照片", "图片", "image")),
    ),
    settings=(
        Column("rate_hz", "number", "samples a second", ("采样率",)),
        Column("belt_mm_s", "number", "belt speed, if known", ("带速",)),
        Column("max_length_mm", "number", "the longest single shrimp in a stream", ("最大体长",)),
        Column("mm_per_px", "number", "the photo's scale", ("每像素毫米",)),
    ),
    labels=(
        Column(
            "shell",
            "flag",
            "whether any shell is left",
            ("带壳", "有壳", "是否带壳"),
            spellings={
                True: ("shell", "shell-on", "带壳", "有壳"),
                False: ("peeled", "去壳", "无壳"),
            },
            confidence="confidence",
            measure_names=("AT", "AS", "AP"),
        ),
        Column(
            "weight_g",
            "number",
            "the weight as photographed",
            ("重量", "体重"),
            plausible=(0.5, 200),
        ),
    ),
    baselines={"majority": Lazy(f"{__name__}.methods.baselines:MAJORITY")},
    row_scores=Lazy(f"{__name__}.scores:row_scores"),
    decode=Lazy(f"{__name__}.io:decode"),
    encode=Lazy(f"{__name__}.io:encode"),
    simulator=Lazy(f"{__name__}.simulator:simulate"),
    plc_mapping=Lazy(f"{__name__}.plc:PLC_MAPPING"),
    more_demos={"shrimp-camera": Lazy(f"{__name__}.plc:CAMERA_DEMO")},
    translations=Lazy(f"{__name__}.text:TRANSLATIONS"),
    preview=Lazy(f"{__name__}.panels:preview"),
    features=Lazy(f"{__name__}.measure.features:named_features"),
    paper=Lazy(f"{__name__}.paper.experiments:PAPER"),
    paper_split=(0.15, 1),
    shown=("shell", "confidence", "length_mm", "weight_g", "size_class"),
    watched=("contact_level", "noise_floor", "belt_grey", "blur", "body_grey"),
    sensor_health=("contact_level", "noise_floor", "belt_grey", "blur"),
    main_label="shell",
    rejects={"shell": (True,)},
    lot_keys=("shell", "size_class"),
    lot_measures=("length_mm", "weight_g"),
    lot_figures=Lazy(f"{__name__}.sizes:lot_figures"),
    streaming=Streaming(
        "stroke",
        Lazy(f"{__name__}.measure.stream.splitter:ContactSplitter"),
        Lazy(f"{__name__}.simulator:stream"),
    ),
)
