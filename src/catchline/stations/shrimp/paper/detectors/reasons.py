"""Why a detector's answer is doubted, besides the camera's own reasons."""

from catchline.core.reasons import ReasonCode

BOX_MISSES = ReasonCode(
    "detector_box_misses_shrimp",
    1901,
    "The detector's box overlaps the shrimp's by only {overlap:.0%}, so it may have judged "
    "something else. Recheck it, and train with more photos if this is common.",
    "检测框与虾体的重合度仅为 {overlap:.0%}，判断的可能不是整只虾。"
    "请复检；若经常出现，请增加照片重新训练。",
)
UNFAMILIAR = ReasonCode(
    "detector_shrimp_unfamiliar",
    1902,
    "The shape or colour is unlike such shrimp in training. It may be touching shrimp, damage or "
    "another species. Recheck it.",
    "形状或颜色与训练时的同类虾不同，可能是虾相互接触、破损或其他品种。请复检。",
)
