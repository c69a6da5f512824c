"""The fish station's words on the operator page."""

from catchline.core.translations import Translations

_SPECIES = (
    "Check whether the species or size has changed. If so, label some and train again.",
    "请确认鱼的品种或规格是否有变化。如有，请重新标注并训练。",
)

TRANSLATIONS = Translations(
    titles={
        "fish": ("Fish", "鱼"),
        "file": ("Profiler", "轮廓仪"),
        "profiles": ("Scan", "扫描"),
        "head": ("Head's end", "鱼头末端"),
        "cut": ("Cut", "切割线"),
        "cut=straight": ("Straight", "直切"),
        "cut=slanted": ("Slanted", "斜切"),
        "cut=contour": ("Along the gill cover", "沿鳃盖切"),
        "ridge": ("Ridge", "脊线"),
        "groove": ("Groove", "鳃盖沟"),
        "95% interval": ("95% interval", "95% 区间"),
        "mm from the snout": ("From the snout (mm)", "距吻端 (mm)"),
        "head_mm": ("Head length", "头长"),
        "head_low_mm": ("At least", "头长下限"),
        "head_high_mm": ("At most", "头长上限"),
        "length_mm": ("Length", "全长"),
        "width_mm": ("Width", "体宽"),
        "thickness_mm": ("Thickness", "体厚"),
        "give_away_g": ("Meat given away", "损耗鱼肉"),
        "groove_clarity": ("Groove clarity", "鳃盖沟清晰度"),
        "gill_cut_share": ("Cut into the gill cover", "切到鳃盖"),
        "given_away_mm": ("Cut behind the head by", "切口落后于鱼头"),
        "given_away_g": ("Meat given away", "损耗鱼肉"),
        "risk": ("Risk", "风险"),
    },
    advice={
        "risk": (
            "The accepted chance of cutting into the gill cover: 0.01 is one fish in a hundred. "
            "Less gives away more meat.",
            "可接受的切到鳃盖的概率，0.01 即百分之一。数值越小，损耗的鱼肉越多。",
        ),
        "cut": ("The shape of the knife's path.", "刀路的形状。"),
        "groove_clarity": (
            "Clean the profiler's window, and check its exposure.",
            "请清洁轮廓仪的窗口，并检查曝光。",
        ),
        **dict.fromkeys(("length_mm", "width_mm", "thickness_mm", "head_mm"), _SPECIES),
    },
    reasons={
        "No fish": "未发现鱼，请检查触发并清理输送带。",
        "No single fish": "两端都不像鱼头，请清理输送带并逐条上料。",
        "The fish is only": "鱼的长度过小，请检查扫描数据的单位。",
        "mm apart, too far": "扫描点间距过大，无法显示鳃盖，请提高扫描分辨率。",
        "The encoder is counting backwards": "编码器计数方向相反，请检查接线和方向设置。",
        "Two fish": "有两条鱼，请逐条上料并留出间距。",
        "cut off by the scan": "鱼超出扫描范围，请居中放置。",
        "not lying on its side": "鱼未侧卧，请放平。",
        "may lie on another": "鱼可能叠放，请放平。",
        "data is missing at the head": "鱼头处数据缺失过多，请清洁传感器窗口。",
        "missing at the snout": "吻端数据缺失，请重新扫描。",
        "Head and tail look alike": "无法区分头尾，请确认是一条完整的鱼。",
        "The gill cover's edge": "鳃盖边缘不清晰，请重新扫描或人工切割。",
        "unlike those the model": "与训练用的鱼差别较大。",
        "The stream jumped": "轮廓数据有丢失，请检查线缆和网络。",
        "has not been clear": "输送带上没有空隙，请在鱼之间留出间距。",
    },
)
