"""Why a photo does not pass."""

from catchline.core.reasons import ReasonCode

NO_SHRIMP = ReasonCode(
    "no_shrimp_in_photo",
    1501,
    "No shrimp stands out from the belt. Check the trigger and the light, and use a plain belt "
    "whose colour differs from the shrimp's.",
    "照片中未发现虾。请检查触发时机和光照，并使用与虾颜色不同的纯色输送带。",
)
SEVERAL = ReasonCode(
    "several_shrimp_in_photo",
    1502,
    "The photo shows {count} objects. Feed one shrimp at a time, and keep the belt clean.",
    "照片中有 {count} 个物体。请逐只送料，并保持输送带清洁。",
)
CUT_OFF = ReasonCode(
    "shrimp_cut_off",
    1503,
    "The shrimp reaches the photo's edge, so part of it is unseen. Check the trigger, or widen "
    "the view.",
    "虾触及照片边缘，有一部分未拍到。请检查触发时机，或扩大视野。",
)
PHOTO_TOO_SMALL = ReasonCode(
    "shrimp_photo_too_small",
    1504,
    "The photo is {width} x {height} pixels, which is too small or too narrow to show a shrimp. "
    "Give the camera's whole frame.",
    "照片为 {width} x {height} 像素，太小或太窄，无法看清虾。请提供相机的完整画面。",
)
NOT_A_BODY = ReasonCode(
    "not_a_shrimp_body",
    1505,
    "The object is not one long, tapering body. It may be touching shrimp, a fragment or "
    "something else. Feed one shrimp at a time.",
    "该物体不是单个细长的虾体，可能是相互接触的虾、碎块或异物。请逐只送料。",
)
TOO_FEW_PIXELS = ReasonCode(
    "shrimp_too_few_pixels",
    1506,
    "The shrimp is {length_px:.0f} pixels long, and shell cannot be seen below {least_px}. "
    "Move the camera closer, or raise its resolution.",
    "虾在照片中仅长 {length_px:.0f} 像素，低于 {least_px} 像素时无法看清残壳。"
    "请拉近相机或提高分辨率。",
)
