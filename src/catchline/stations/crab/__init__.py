"""Crab: two photos and a weight give sex, fatness and grade."""

from catchline.core.columns import Column
from catchline.core.declaration.station import Station
from catchline.core.loading.lazy import Lazy

CRAB = Station(
    name="crab",
    summary="Two photos and a weight give sex, fatness and grade.",
    inputs=(
        Column("back", "file", "the photo from above", ("背面", "背部")),
        Column("belly", "file", "the photo from below", ("腹面", "腹部")),
        Column("weight_g", "number", "the live weight", ("重量", "体重", "body weight")),
    ),
    settings=(Column("mm_per_px", "number", "the back photo's scale", ("每像素毫米",)),),
    labels=(
        Column(
            "sex",
            "choice",
            "male or female",
            ("性别", "公母", "雌雄", "gender"),
            spellings={
                "male": ("m", "公", "雄", "公蟹", "雄性", "♂"),
                "female": ("f", "母", "雌", "母蟹", "雌性", "♀"),
            },
            stands_in_for="belly",
            confidence="sex_confidence",
        ),
        Column(
            "carapace_length_mm",
            "number",
            "shell length",
            ("壳长", "头胸甲长", "甲长", "shell length"),
            plausible=(20, 200),
            stands_in_for="back",
        ),
        Column(
            "carapace_width_mm",
            "number",
            "shell width",
            ("壳宽", "头胸甲宽", "甲宽", "shell width"),
            plausible=(20, 250),
        ),
        Column(
            "grade", "text", "the grade's name or number", ("等级",), confidence="grade_confidence"
        ),
        Column(
            "edible_share",
            "number",
            "edible weight over live weight",
            ("可食率",),
            bounds=(0, 1),
            plausible=(0.05, 0.7),
        ),
    ),
    baselines={
        "majority": Lazy(f"{__name__}.methods.baselines:MAJORITY"),
        "weight-only": Lazy(f"{__name__}.methods.baselines:WEIGHT_ONLY"),
    },
    decode=Lazy(f"{__name__}.io:decode"),
    encode=Lazy(f"{__name__}.io:encode"),
    simulator=Lazy(f"{__name__}.simulator:simulate"),
    plc_mapping=Lazy(f"{__name__}.plc:PLC_MAPPING"),
    translations=Lazy(f"{__name__}.text:TRANSLATIONS"),
    paper=Lazy(f"{__name__}.paper.experiments:PAPER"),
    paper_split=(0.3, 4),
    shown=("sex", "weight_g", "carapace_length_mm", "carapace_width_mm", "fatness", "grade"),
    watched=("background_grey", "shell_grey", "fatness"),
    sensor_health=("background_grey",),
    main_label="grade",
    separate_files=("back", "belly"),
    rejects={"grade": ("ungraded",), "meets_no_grade": (True,)},
    lot_keys=("grade", "sex"),
    lot_measures=("weight_g", "fatness"),
    preview=Lazy(f"{__name__}.measure.panels:photo_panels"),
    features=Lazy(f"{__name__}.measure.features:features"),
    reference_length_px=Lazy(f"{__name__}.measure.size:reference_length_px"),
)
