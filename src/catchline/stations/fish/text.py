"""The fish station's words: titles for the operator page, and the reasons of its verdicts."""

from catchline.core.declaration.translations import Translations
from catchline.core.reasons import ReasonCode

_SPECIES = (
    "Check whether the species or size has changed. If so, label some and train again.",
    "请确认鱼的品种或规格是否有变化。如有，请重新标注并训练。",
)
_SENSOR = (
    "Clean the profiler's window and the belt, and check the exposure.",
    "请清洁轮廓仪的窗口和输送带，并检查曝光。",
)

TRANSLATIONS = Translations(
    titles={
        "fish": ("Fish", "鱼"),
        "file": ("Profiler", "轮廓仪"),
        "belt": ("On the belt", "输送带上"),
        "mm along the belt": ("Along the belt (mm)", "沿输送带 (mm)"),
        "mm across": ("Across (mm)", "横向 (mm)"),
        "height_noise_mm": ("Height noise", "高度噪声"),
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
        "tail cut": ("Tail cut", "切尾线"),
        "tail_mm": ("Tail cut at", "切尾位置"),
        "weight_g": ("Weight", "重量"),
        "size_class": ("Size class", "规格等级"),
        "size_limits_g": ("Size classes begin at", "各规格的起始重量"),
        "headed_yield_percent": ("Yield without heads, estimated (%)", "去头得率，估算 (%)"),
        "trunk_yield_percent": (
            "Yield without heads and tails, estimated (%)",
            "去头去尾得率，估算 (%)",
        ),
        "fixed_knife_mm": ("A fixed knife would cut at (mm)", "固定刀的切割位置 (mm)"),
        "meat_saved_g": (
            "Meat saved against it, estimated (g a fish)",
            "比固定刀节省的鱼肉，估算 (g/条)",
        ),
        "meat_saved_percent": (
            "Meat saved against it, estimated (%)",
            "比固定刀节省的鱼肉，估算 (%)",
        ),
    },
    advice={
        "risk": (
            "The accepted chance of cutting into the gill cover: 0.01 is one fish in a hundred. "
            "Less gives away more meat.",
            "可接受的切到鳃盖的概率，0.01 即百分之一。数值越小，损耗的鱼肉越多。",
        ),
        "size_limits_g": (
            "Class 1 is lighter than the first weight. A scan only estimates the weight.",
            "轻于第一个重量的为 1 级。扫描得到的重量只是估算值。",
        ),
        "cut": ("The shape of the knife's path.", "刀路的形状。"),
        **dict.fromkeys(("groove_clarity", "height_noise_mm"), _SENSOR),
        **dict.fromkeys(("length_mm", "width_mm", "thickness_mm", "head_mm"), _SPECIES),
    },
)

NO_SCAN = ReasonCode(
    "fish_no_scan",
    3001,
    "No scan was given. Name its file in the `file` column.",
    "未提供扫描数据。请在 `file` 列中填写文件名。",
)
NO_SCALE = ReasonCode(
    "fish_no_scale",
    3002,
    "The scan has no scale: {settings} must be given, as a column or an option. step_mm is the "
    "belt's travel between profiles, and pitch_mm the distance between a profile's points.",
    "扫描数据缺少比例：必须以列或选项给出 {settings}。step_mm 是相邻轮廓之间输送带的行程，"
    "pitch_mm 是轮廓上相邻点的间距。",
)
TOO_FEW_PROFILES = ReasonCode(
    "fish_too_few_profiles",
    3003,
    "A scan needs at least 16 profiles of 16 points, but this one is {shape}. Record the whole "
    "fish.",
    "扫描至少需要 16 条轮廓、每条 16 个点，而此扫描为 {shape}。请记录整条鱼。",
)
PROFILES_SIZE = ReasonCode(
    "fish_profiles_size",
    3004,
    "The scan covers {length_mm:.4g} x {width_mm:.4g} mm, and each side should be from 15 to "
    "10000 mm. Check that step_mm and pitch_mm are in millimetres.",
    "扫描范围为 {length_mm:.4g} x {width_mm:.4g} mm，每边应在 15 至 10000 mm 之间。"
    "请确认 step_mm 和 pitch_mm 的单位是毫米。",
)
EMPTY_SCAN = ReasonCode(
    "fish_empty_scan",
    3005,
    "No fish: the scan is empty, or out of range. Check the laser and the trigger, and set "
    "z_scale_mm if the heights are not in millimetres.",
    "未发现鱼：扫描为空或超出量程。请检查激光和触发；若高度单位不是毫米，请设置 z_scale_mm。",
)
TOO_FEW_POINTS = ReasonCode(
    "fish_too_few_points",
    3006,
    "No fish: the scan has {count} points, and needs at least {least}. Check the scanner's range,"
    " and export the whole scan.",
    "未发现鱼：扫描只有 {count} 个点，至少需要 {least} 个。请检查扫描仪的量程，并导出完整的扫描。",
)
CLOUD_SIZE = ReasonCode(
    "fish_cloud_size",
    3007,
    "The scan is {size_mm:.3g} mm across, and should be from 50 to 10000.",
    "扫描范围为 {size_mm:.3g} mm，应在 50 至 10000 mm 之间。",
)
CLOUD_UNIT = ReasonCode(
    "fish_cloud_unit",
    3008,
    "If the scan is not in millimetres, set mm_per_unit (10 for cm, 25.4 for inches). If it is, "
    "set 1.",
    "若扫描的单位不是毫米，请设置 mm_per_unit（厘米为 10，英寸为 25.4）。若是毫米，请设为 1。",
)
NO_FISH = ReasonCode(
    "no_fish",
    3010,
    "No fish: nothing as large as one stands above the belt. Check the trigger, and that the "
    "heights are in millimetres.",
    "未发现鱼：输送带上没有鱼那么大的物体。请检查触发，并确认高度单位是毫米。",
)
TOO_TALL = ReasonCode(
    "fish_too_tall",
    3011,
    "No fish: the object is {top_mm:.0f} mm high and {length_mm:.0f} mm long. Check the unit of "
    "the heights, and clear the belt.",
    "未发现鱼：物体高 {top_mm:.0f} mm、长 {length_mm:.0f} mm。请检查高度单位，并清理输送带。",
)
WRONG_LENGTH = ReasonCode(
    "fish_wrong_length",
    3012,
    "No fish: the object is {length_mm:.0f} mm long, and a fish should be from {least_mm:.0f} to "
    "{most_mm:.0f}. Check the scale, and clear the belt.",
    "未发现鱼：物体长 {length_mm:.0f} mm，鱼应在 {least_mm:.0f} 至 {most_mm:.0f} mm 之间。"
    "请检查比例，并清理输送带。",
)
CUT_OFF = ReasonCode(
    "fish_cut_off",
    3013,
    "The fish is cut off by the scan's edge. Centre it under the laser, and record from before "
    "its first end until after its last.",
    "鱼超出扫描范围。请将鱼放在激光正下方，并从鱼到达前一直记录到鱼离开后。",
)
TWO_APART = ReasonCode(
    "fish_two_apart",
    3014,
    "Two fish lie in the scan. Feed them one at a time, with a gap.",
    "扫描中有两条鱼。请逐条上料并留出间距。",
)
TWO_TOUCHING = ReasonCode(
    "fish_two_touching",
    3015,
    "Two fish are touching. Feed them one at a time, with a gap.",
    "两条鱼靠在一起。请逐条上料并留出间距。",
)
TWO_STACKED = ReasonCode(
    "fish_two_stacked",
    3016,
    "Two fish are stacked. Feed them one at a time, with a gap.",
    "两条鱼叠在一起。请逐条上料并留出间距。",
)
NO_HEAD_END = ReasonCode(
    "fish_no_head_end",
    3017,
    "No single fish: neither end looks like a head. Clear the belt, and feed one at a time.",
    "不是单条鱼：两端都不像鱼头。请清理输送带并逐条上料。",
)
NO_HEAD = ReasonCode(
    "fish_no_head",
    3018,
    "No fish's head: no eye and gill cover show at the thicker end. This may be a headed fish, or"
    " no fish at all. Clear the belt.",
    "未发现鱼头：较厚的一端看不到眼睛和鳃盖。这可能是已去头的鱼，也可能不是鱼。请清理输送带。",
)
UPRIGHT = ReasonCode(
    "fish_upright", 3030, "The fish is not lying on its side. Lay it flat.", "鱼未侧卧。请放平。"
)
TOO_THICK = ReasonCode(
    "fish_too_thick",
    3031,
    "The fish is too thick for its length, and may lie on another. Lay it flat.",
    "鱼的厚度与长度不相称，可能叠在另一条鱼上。请放平。",
)
HEAD_UNSEEN = ReasonCode(
    "fish_head_unseen",
    3032,
    "Too much data is missing at the head ({share:.0%} at worst). Clean the sensor's window, "
    "check its exposure, and scan again.",
    "鱼头处数据缺失过多（最多 {share:.0%}）。请清洁传感器窗口、检查曝光，然后重新扫描。",
)
SNOUT_UNSEEN = ReasonCode(
    "fish_snout_unseen",
    3033,
    "Data is missing at the snout, which may be longer than it shows. Scan again.",
    "吻端数据缺失，实际可能更长。请重新扫描。",
)
ENDS_ALIKE = ReasonCode(
    "fish_ends_alike",
    3034,
    "Head and tail look alike. Check that this is one whole fish.",
    "无法区分头尾。请确认是一条完整的鱼。",
)
VERY_SMALL = ReasonCode(
    "fish_very_small",
    3035,
    "The fish is only {length_mm:.0f} mm long.",
    "鱼的长度只有 {length_mm:.0f} mm。",
)
ODD_OUTLINE = ReasonCode(
    "fish_odd_outline",
    3036,
    "The outline is unlike a fish's: {proportion} is {value:.2f}, and should be from {least:g} to"
    " {most:g}. Check that this is one whole fish lying still, and check step_mm.",
    "轮廓不像鱼：{proportion} 为 {value:.2f}，应在 {least:g} 至 {most:g} 之间。"
    "请确认是一条完整且静止的鱼，并检查 step_mm。",
)
DOUBTFUL_HEAD = ReasonCode(
    "fish_doubtful_head",
    3037,
    "The eye and gill cover are hard to make out. Check that this is a whole fish, rinse off any "
    "ice or scales, and scan again.",
    "眼睛和鳃盖难以辨认。请确认是完整的鱼，冲掉冰或鳞片后重新扫描。",
)
STRETCHED = ReasonCode(
    "fish_stretched",
    3038,
    "The head looks squeezed or drawn out along the belt. Check step_mm, pitch_mm and the encoder, "
    "and rinse off any ice.",
    "鱼头沿输送带方向显得被压缩或拉长。请检查 step_mm、pitch_mm 和编码器，并冲掉冰。",
)
SEAM = ReasonCode(
    "fish_seam",
    3039,
    "The head has a straight step between two profiles, so some may be lost or repeated. Check "
    "the encoder and the profiler's link, and scan the fish again.",
    "鱼头在相邻两条轮廓之间有笔直的台阶，可能有轮廓丢失或重复。请检查编码器和轮廓仪的连接，并重新扫描。",
)
STALLED = ReasonCode(
    "fish_stalled",
    3040,
    "The fish hardly changes over a run of profiles, so it may have stopped, slipped or run back "
    "under the laser. Check the belt and the encoder, and scan the fish again.",
    "连续多条轮廓中鱼体几乎没有变化，鱼可能在激光下停住、打滑或倒退。请检查输送带和编码器，并重新扫描。",
)
COARSE_SCAN = ReasonCode(
    "fish_coarse_scan",
    3050,
    "The scan's points are {spacing_mm:.1f} mm apart, too far to show this fish's gill cover. "
    "Scan more finely.",
    "扫描点间距为 {spacing_mm:.1f} mm，过大，无法显示这条鱼的鳃盖。请提高扫描分辨率。",
)
FAINT_EDGE = ReasonCode(
    "fish_faint_edge",
    3051,
    "The gill cover's edge is faint, and no model knows this body shape. Check the sensor's "
    "resolution, or train on measured fish of this kind.",
    "鳃盖边缘不清晰，且没有模型认识这种体形。请检查传感器的分辨率，或用实测过的同种鱼训练。",
)
RIVAL_EDGE = ReasonCode(
    "fish_rival_edge",
    3052,
    "More than one groove could be the gill cover's edge. Rinse the head and scan again, or cut "
    "by hand.",
    "不止一条沟可能是鳃盖边缘。请冲洗鱼头后重新扫描，或人工切割。",
)
STEP_UNLIKE_MODEL = ReasonCode(
    "fish_step_unlike_model",
    3056,
    "The fish is like those the model was trained on, but {factor:.2g} times as long. Check "
    "step_mm and the encoder.",
    "这条鱼与训练用的鱼相似，但长度是其 {factor:.2g} 倍。请检查 step_mm 和编码器。",
)
WIDE_INTERVAL = ReasonCode(
    "fish_wide_interval",
    3054,
    "The head is only known to within {half_width_mm:.1f} mm. Scan again, or cut by hand.",
    "头长只能确定到 ±{half_width_mm:.1f} mm。请重新扫描或人工切割。",
)
UNFAMILIAR = ReasonCode(
    "fish_unfamiliar",
    3055,
    "The fish is unlike those the model was trained on. Train on its kind.",
    "这条鱼与训练用的鱼差别较大。请用同种鱼训练。",
)
PREOPERCLE = ReasonCode(
    "fish_preopercle",
    3053,
    "The gill cover's edge may lie behind the groove that was found. Cut by hand.",
    "鳃盖边缘可能在所找到的沟之后。请人工切割。",
)
FOREIGN_MATTER = ReasonCode(
    "fish_foreign_matter",
    3057,
    "Something lies on the gill cover, and may hide its edge. Rinse the head and scan again.",
    "鳃盖上有异物，可能遮住了边缘。请冲洗鱼头后重新扫描。",
)
PROFILES_LOST = ReasonCode(
    "fish_profiles_lost",
    3070,
    "The stream jumped from profile {expected} to {arrived} during this fish. Check the "
    "profiler's cable and the network's load.",
    "扫描这条鱼时，轮廓序号从 {expected} 跳到了 {arrived}。请检查轮廓仪的线缆和网络负载。",
)
ENCODER_BACKWARDS = ReasonCode(
    "fish_encoder_backwards",
    3071,
    "The encoder is counting backwards. Check its wiring, or change the sign of mm_per_count.",
    "编码器计数方向相反。请检查接线，或改变 mm_per_count 的符号。",
)
NO_GAP = ReasonCode(
    "fish_no_gap",
    3072,
    "The belt has not been clear for {length_mm:.0f} mm. Leave a gap between fish, and start the "
    "line with the belt empty.",
    "输送带已连续 {length_mm:.0f} mm 没有空隙。请在鱼之间留出间距，并在输送带空载时启动生产线。",
)
STREAM_NO_SCALE = ReasonCode(
    "fish_stream_no_scale",
    3073,
    "A stream of profiles needs pitch_mm, and step_mm or mm_per_count. Add them to the lane's "
    "settings.",
    "轮廓数据流需要 pitch_mm，以及 step_mm 或 mm_per_count。请将它们加入通道的设置。",
)
STREAM_NO_COUNTS = ReasonCode(
    "fish_stream_no_counts",
    3074,
    "The profiles carry no encoder counts, so step_mm must be given.",
    "轮廓数据不带编码器计数，因此必须给出 step_mm。",
)
WEIGHT_NOT_FITTED = ReasonCode(
    "fish_weight_not_fitted",
    3090,
    "The weight is not fitted, since fewer than three values of weight_g suit their scans. Check "
    "that they are in grams.",
    "重量未能拟合：与扫描相符的 weight_g 少于三个。请确认其单位是克。",
)

# Training
TOO_FEW_FISH = ReasonCode(
    "fish_too_few_to_train",
    3900,
    "Training needs at least {needed} fish with a sound scan and head_mm, but has {count}.",
    "训练至少需要 {needed} 条扫描完好且已标注 head_mm 的鱼，现在只有 {count} 条。",
)
