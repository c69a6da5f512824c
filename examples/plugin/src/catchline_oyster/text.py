"""The station's reasons, and its words on the page. A plug-in's numbers start at 10000."""

from catchline.plugin import ReasonCode, Translations

NO_PHOTO = ReasonCode(
    "oyster_no_photo", 10001, "The row has no photo. Add one.", "该行没有照片，请添加。"
)
NO_SCALE = ReasonCode(
    "oyster_no_scale",
    10002,
    "The photo's scale is unknown. Give mm_per_px.",
    "照片比例未知，请提供 mm_per_px。",
)
NOT_ONE = ReasonCode(
    "oyster_not_one",
    10003,
    "The photo should show one oyster, but shows {count}. Check the spacing and the light.",
    "照片中应有一只牡蛎，实际为 {count} 只。请检查间距和照明。",
)
CUT_OFF = ReasonCode(
    "oyster_cut_off",
    10004,
    "The oyster is cut off by the photo's edge. Check the trigger.",
    "牡蛎超出照片边缘，请检查触发时机。",
)
UNUSUAL_SIZE = ReasonCode(
    "oyster_unusual_size",
    10005,
    "An area of {area_mm2:.0f} mm² is unlike any in training. Check mm_per_px.",
    "面积 {area_mm2:.0f} mm² 与训练数据不符，请检查 mm_per_px。",
)
UNUSUAL_SHAPE = ReasonCode(
    "oyster_unusual_shape",
    10006,
    "The outline is unlike any in training. Two oysters may be touching.",
    "轮廓与训练数据不符，可能是两只牡蛎相互接触。",
)

TRANSLATIONS = Translations(
    titles={
        "oyster": ("Oyster", "牡蛎"),
        "photo": ("Photo", "照片"),
        "shell": ("Shell", "壳"),
        "size": ("Size", "规格"),
        "size=small": ("Small", "小"),
        "size=large": ("Large", "大"),
        "meat_g": ("Meat", "肉重"),
        "length_mm": ("Length", "壳长"),
        "belt_grey": ("Belt brightness", "输送带亮度"),
        "large_g": ("Least meat of a large oyster", "大规格的最低肉重"),
    },
    advice={"belt_grey": ("Check the lamp and clean the lens.", "请检查光源并清洁镜头。")},
)
