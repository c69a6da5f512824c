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
NO_PHOTO = ReasonCode(
    "shrimp_photo_absent",
    1507,
    "This model judges photos, and none was given. Name one in `photo`.",
    "此模型依据照片判断，但未提供照片。请在 `photo` 中给出。",
)
LIGHT = ReasonCode(
    "shrimp_photo_light",
    1510,
    "The shrimp's grey level is {grey:.0f}, and in training it was {darkest:.0f} to "
    "{brightest:.0f}. Check the light and the exposure, or train with shrimp like it.",
    "虾体灰度为 {grey:.0f}，而训练时为 {darkest:.0f} 至 {brightest:.0f}。"
    "请检查光照和曝光，或加入此类虾重新训练。",
)
OVEREXPOSED = ReasonCode(
    "shrimp_photo_overexposed",
    1511,
    "{share:.0%} of the shrimp is pure white, where shell cannot be seen. Shorten the exposure.",
    "虾体有 {share:.0%} 过曝成纯白，无法看清残壳。请缩短曝光时间。",
)
BLURRED = ReasonCode(
    "shrimp_photo_blurred",
    1512,
    "The photo is blurred: edges are {ratio:.1f} times as wide as in training. Clean and focus "
    "the lens, or shorten the exposure.",
    "照片模糊：边缘宽度是训练时的 {ratio:.1f} 倍。请清洁镜头并对焦，或缩短曝光时间。",
)
LENGTH = ReasonCode(
    "shrimp_length_unusual",
    1513,
    "The shrimp is {length_mm:.0f} mm long, and those in training were {shortest_mm:.0f} to "
    "{longest_mm:.0f}. Check mm_per_px, or train with this size.",
    "虾长 {length_mm:.0f} mm，而训练时为 {shortest_mm:.0f} 至 {longest_mm:.0f}。"
    "请检查 mm_per_px，或加入此规格重新训练。",
)
UNLIKE_PEELED = ReasonCode(
    "unlike_peeled_shrimp",
    1520,
    "This differs from the peeled shrimp in training, most of all in the marked region. It may "
    "be shell, damage, touching shrimp or another species. Recheck it.",
    "与训练时的去壳虾不同，标记区域差别最大。可能是残壳、破损、虾相互接触或其他品种。请复检。",
)
ONLY_STROKE = ReasonCode(
    "shrimp_photo_missing",
    1530,
    "The model needs a stroke and a photo, and the photo is missing. Check the camera, or set "
    "senses to touch.",
    "模型需要触须信号和照片，但缺少照片。请检查相机，或将 senses 设为 touch。",
)
ONLY_PHOTO = ReasonCode(
    "shrimp_stroke_missing",
    1531,
    "The model needs a stroke and a photo, and the stroke is missing. Check the whisker, or set "
    "senses to camera.",
    "模型需要触须信号和照片，但缺少触须信号。请检查触须，或将 senses 设为 camera。",
)
CATCH_UNMEASURED = ReasonCode(
    "camera_catch_unmeasured",
    1540,
    "Training had no shell-on photo, so the camera's catch share is unmeasured. Its limit is set "
    "to send back about {percent:g}% of good shrimp; change that with send_back_share.",
    "训练数据中没有残壳虾照片，因此相机的残壳检出率未经实测。其界限按退回约 {percent:g}% "
    "的合格虾设定，可通过 send_back_share 调整。",
)
CATCH_MEASURED = ReasonCode(
    "camera_catch_measured",
    1541,
    "The camera caught {caught} of {count} held-out shell-on photos, with its limit set to send "
    "back about {percent:g}% of good shrimp. Other kinds of remnant are unmeasured.",
    "在留出的 {count} 张残壳虾照片中，相机检出 {caught} 张（界限按退回约 {percent:g}% "
    "的合格虾设定）。其他类型的残壳未经实测。",
)
