"""The crab station's words in English and Chinese: the page's, and the reasons for verdicts."""

from catchline.core.declaration.translations import Translations
from catchline.core.reasons import ReasonCode

_LAMP = ("Check the lamp, and clean the lens and the belt.", "请检查光源，并清洁镜头和输送带。")

TRANSLATIONS = Translations(
    titles={
        "crab": ("Crab", "河蟹"),
        "back": ("Back", "背面"),
        "belly": ("Belly", "腹面"),
        "shell": ("Shell", "蟹壳"),
        "length": ("Length", "壳长"),
        "width": ("Width", "壳宽"),
        "apron": ("Apron", "蟹脐"),
        "sex": ("Sex", "性别"),
        "sex=male": ("Male", "公蟹"),
        "sex=female": ("Female", "母蟹"),
        "male": ("Males", "公蟹"),
        "female": ("Females", "母蟹"),
        "grade": ("Grade", "等级"),
        "grade=special": ("Special", "特级"),
        "grade=first": ("First", "一级"),
        "grade=second": ("Second", "二级"),
        "grade=ungraded": ("Ungraded", "等外"),
        "weight_g": ("Weight", "重量"),
        "carapace_length_mm": ("Shell length", "壳长"),
        "carapace_width_mm": ("Shell width", "壳宽"),
        "fatness": ("Fatness", "肥满度"),
        "edible_share": ("Edible share", "可食率"),
        "shell_grey": ("Shell grey", "壳色灰度"),
        "background_grey": ("Belt grey", "背景灰度"),
        "recipe": ("Grade recipe", "分级配方"),
        "grades": ("Grades", "等级"),
        "name": ("Name", "名称"),
        "otherwise": ("Otherwise", "其余归为"),
        "min_weight_g": ("Min. weight", "最小重量"),
        "max_weight_g": ("Max. weight", "最大重量"),
        "min_fatness": ("Min. fatness", "最小肥满度"),
        "max_fatness": ("Max. fatness", "最大肥满度"),
        "min_shell_grey": ("Min. grey", "最小灰度"),
        "max_shell_grey": ("Max. grey", "最大灰度"),
        "grading": ("Grade by", "分级依据"),
        "grading=auto": ("Automatic", "自动"),
        "grading=recipe": ("The recipe", "配方"),
        "grading=learned": ("Learned grades", "学到的等级"),
        "borderline": ("A crab near a limit", "接近等级界限的蟹"),
        "borderline=recheck": ("Goes to recheck", "送去复检"),
        "borderline=lower": ("Takes the lower grade", "按较低等级处理"),
        "min_sex_confidence": ("Least confidence in sex", "性别的最低置信度"),
        "min_grade_confidence": ("Least confidence in grade", "等级的最低置信度"),
        "weight_error_g": ("The scale's error", "称重误差"),
        "grey_error": ("The grey's error", "灰度误差"),
        "min_possible_fatness": ("Least possible fatness", "肥满度合理下限"),
        "max_possible_fatness": ("Most possible fatness", "肥满度合理上限"),
        "min_possible_weight_g": ("Least weight, with no length", "无壳长时的重量下限"),
        "max_possible_weight_g": ("Most weight, with no length", "无壳长时的重量上限"),
        "sex_features": ("Read sex by", "性别识别方式"),
        "sex_features=backbone": ("DINOv2 (a download)", "DINOv2（需下载）"),
        "sex_features=apron": ("The apron's shape (offline)", "蟹脐形状（可离线）"),
        "max_bellies": ("Most belly photos", "腹面照片上限"),
        "edible_limits": ("Edible share of each grade", "各等级的可食率下限"),
    },
    advice={
        "borderline": (
            "For a crab that is too near a grade's limit to tell.",
            "适用于离等级界限太近、无法确定等级的蟹。",
        ),
        "weight_error_g": (
            "A crab this near to a weight limit is doubted.",
            "重量与限值之差在此范围内的蟹视为不确定。",
        ),
        "grey_error": (
            "A crab this near to a grey limit is doubted.",
            "灰度与限值之差在此范围内的蟹视为不确定。",
        ),
        "min_possible_fatness": (
            "Below it, the weight is impossible for the size.",
            "低于此值，说明重量与壳长不符。",
        ),
        "max_possible_fatness": (
            "Above it, the weight is impossible for the size. It is raised for wide shells.",
            "高于此值，说明重量与壳长不符。壳较宽时会相应放宽。",
        ),
        "min_possible_weight_g": (
            "Below it, a weight with no length is unsure.",
            "没有壳长时，低于此值的重量视为不确定。",
        ),
        "max_possible_weight_g": (
            "Above it, a weight with no length is unsure.",
            "没有壳长时，高于此值的重量视为不确定。",
        ),
        "edible_limits": (
            "The least share of grades 1, 2 and so on. With none, crabs are cut into thirds.",
            "依次为 1 级、2 级等的可食率下限。留空则三等分。",
        ),
        "min_sex_confidence": (
            "A less likely sex is unsure.",
            "性别的置信度低于此值时视为不确定。",
        ),
        "min_grade_confidence": (
            "A less likely learned grade is unsure.",
            "学到的等级置信度低于此值时视为不确定。",
        ),
        "sex_features": (
            "DINOv2 reads any belly photo. The apron's shape needs a plain belt.",
            "DINOv2 适用于任何腹面照片；蟹脐形状需要纯色背景。",
        ),
        "max_bellies": (
            "Sex is learned from at most this many photos.",
            "学习性别时最多使用这么多张照片。",
        ),
        "recipe": (
            "A crab gets the first grade whose limits it meets. An empty limit does not apply.",
            "按从上到下的顺序，取第一个满足全部限值的等级。留空表示不限。",
        ),
        "grading": (
            "Automatic uses learned grades, if there are any, until the recipe is edited.",
            "自动：如有学到的等级且配方未改动，则按学到的等级。",
        ),
        "background_grey": _LAMP,
        "shell_grey": _LAMP,
        "fatness": (
            "Check the scale and the camera's calibration, and whether the crabs have changed.",
            "请检查秤和相机标定，并确认蟹的来源是否有变化。",
        ),
    },
)

# Any input
PHOTO_TOO_SMALL = ReasonCode(
    "crab_photo_too_small",
    2001,
    "The {photo} photo is too small or too narrow to show a crab. Retake it.",
    "{photo} 照片太小或太窄，看不到蟹。请重新拍摄。",
)
EMPTY_PHOTO = ReasonCode(
    "crab_photo_empty",
    2002,
    "No crab in the {photo} photo: the frame is empty. Check the trigger and the lamp.",
    "{photo} 照片中没有蟹：画面为空。请检查触发和光源。",
)
NO_SCALE = ReasonCode(
    "crab_no_scale",
    2003,
    "The back photo has no scale. Give mm_per_px as a column or as --mm-per-px; `catchline "
    "calibrate` measures it.",
    "背面照片缺少比例尺。请用表格列或 --mm-per-px 给出 mm_per_px；"
    "可用 `catchline calibrate` 测得。",
)
NO_INPUT = ReasonCode(
    "crab_no_input",
    2004,
    "There is no photo, weight or shell length. Give back, belly or weight_g.",
    "没有照片、重量或壳长。请提供 back、belly 或 weight_g。",
)
SEX_NOT_LEARNED = ReasonCode(
    "crab_sex_not_learned",
    2005,
    "A belly photo alone needs a model that has learned sex. Train one on belly photos of both "
    "sexes, with a `sex` column, and give it as --model.",
    "只有腹面照片时，需要已学会性别的模型。请用带 `sex` 列的公母蟹腹面照片训练，"
    "并用 --model 指定。",
)
SAME_PHOTO = ReasonCode(
    "crab_same_photo",
    2006,
    "The back and the belly are the same photo. Check the two file names.",
    "背面和腹面是同一张照片。请检查两个文件名。",
)
NOISE = ReasonCode(
    "crab_photo_noise",
    2007,
    "No crab in the {photo} photo: the frame holds only noise. Check the camera and its cable.",
    "{photo} 照片中没有蟹：画面只有噪声。请检查相机及其线缆。",
)

# The back photo
EMPTY_BACK = ReasonCode(
    "crab_back_empty",
    2020,
    "The back photo is an empty frame of grey level {grey:.0f}, with no crab in it. Check the "
    "lamp, the lens cap and the trigger.",
    "背面照片是灰度为 {grey:.0f} 的空画面，其中没有蟹。请检查光源、镜头盖和触发。",
)
NO_CRAB_IN_BACK = ReasonCode(
    "crab_not_in_back",
    2021,
    "No crab was found in the back photo. Check the trigger, and that one whole crab lies in the "
    "frame with its shell at least a twentieth of the frame across.",
    "背面照片中未发现蟹。请检查触发，并确认画面中有一只完整的蟹，且蟹壳至少占画面的二十分之一。",
)
NO_OUTLINE = ReasonCode(
    "crab_no_outline",
    2022,
    "No crab's shell could be traced in the back photo. Check the picture.",
    "无法在背面照片中描出蟹壳轮廓。请检查图片。",
)
TWO_CRABS_IN_BACK = ReasonCode(
    "crab_two_in_back",
    2023,
    "The back photo shows two crabs or more. Pass them one at a time.",
    "背面照片中有两只或更多的蟹。请逐只上料。",
)
MAYBE_TWO_IN_BACK = ReasonCode(
    "crab_maybe_two_in_back",
    2024,
    "The back photo may show a second crab. Pass them one at a time.",
    "背面照片中可能还有一只蟹。请逐只上料。",
)
SHELL_CUT_OFF = ReasonCode(
    "crab_shell_cut_off",
    2025,
    "The shell is cut off by the edge of the back photo. Centre the crab in the frame, or check "
    "the trigger's delay.",
    "蟹壳超出背面照片的边缘。请将蟹居中放置，或检查触发延时。",
)
BACK_IS_BELLY = ReasonCode(
    "crab_back_is_belly",
    2026,
    "The back photo seems to show a belly. Turn the crab over, or swap the two photos.",
    "背面照片拍到的似乎是腹面。请将蟹翻过来，或对调两张照片。",
)
BACK_BLURRED = ReasonCode(
    "crab_back_blurred",
    2027,
    "The back photo is blurred. Check the focus, and shorten the exposure.",
    "背面照片模糊。请检查对焦，并缩短曝光时间。",
)
SHELL_TOO_SMALL = ReasonCode(
    "crab_shell_too_small",
    2028,
    "The shell is only {length_px:.0f} pixels long. Move the camera closer.",
    "蟹壳在画面中只有 {length_px:.0f} 像素长。请将相机移近。",
)
OUTLINE_UNRELIABLE = ReasonCode(
    "crab_outline_unreliable",
    2029,
    "The shell's outline is unreliable. Uncover the shell, and use a plain ground.",
    "蟹壳轮廓不可靠。请清除壳上的遮挡物，并使用纯色背景。",
)
END_HIDDEN = ReasonCode(
    "crab_shell_end_hidden",
    2030,
    "The front or rear of the shell is hidden, so its length is a guess. Check for a tag, dirt, "
    "glare, a shadow or damage at the rim.",
    "蟹壳的前缘或后缘被遮挡，壳长只是估计。请检查壳缘是否有标签、污物、反光、阴影或破损。",
)
SHELL_COVERED = ReasonCode(
    "crab_shell_covered",
    2031,
    "Something covers part of the shell. Remove it, or soften the light if it is glare.",
    "蟹壳有一部分被遮挡。请清除遮挡物；如果是反光，请使用更柔和的光源。",
)

# The belly photo
NO_CRAB_IN_BELLY = ReasonCode(
    "crab_not_in_belly",
    2040,
    "No crab in the belly photo. Check the trigger, the focus and the lamp.",
    "腹面照片中没有蟹。请检查触发、对焦和光源。",
)
TWO_CRABS_IN_BELLY = ReasonCode(
    "crab_two_in_belly",
    2041,
    "Two crabs are in the belly photo. Feed them one at a time.",
    "腹面照片中有两只蟹。请逐只上料。",
)
MAYBE_TWO_IN_BELLY = ReasonCode(
    "crab_maybe_two_in_belly",
    2042,
    "The belly photo may show a second crab. Pass them one at a time.",
    "腹面照片中可能还有一只蟹。请逐只上料。",
)
BELLY_CUT_OFF = ReasonCode(
    "crab_belly_cut_off",
    2043,
    "The belly is cut off by the frame. Check the trigger's delay.",
    "腹部超出画面。请检查触发延时。",
)
BELLY_IS_BACK = ReasonCode(
    "crab_belly_is_back",
    2044,
    "The belly photo seems to show a back. Turn the crab over, or check which photo is which.",
    "腹面照片拍到的似乎是背面。请将蟹翻过来，或检查两张照片是否弄反。",
)
BELLY_BLURRED = ReasonCode(
    "crab_belly_blurred",
    2045,
    "The belly photo is blurred. Check the focus and the exposure time.",
    "腹面照片模糊。请检查对焦和曝光时间。",
)
BELLY_OVEREXPOSED = ReasonCode(
    "crab_belly_overexposed",
    2046,
    "The belly photo is overexposed. Shorten the exposure, or dim the lamp.",
    "腹面照片过曝。请缩短曝光时间，或调暗光源。",
)
BELLY_UNFAMILIAR = ReasonCode(
    "crab_belly_unfamiliar",
    2047,
    "The belly photo is unlike those that sex was learned from. Check that it shows one crab's "
    "belly, or train on photos like it.",
    "腹面照片与学习性别所用的照片差别较大。请确认拍到的是一只蟹的腹面，或用同类照片训练。",
)
FEW_BELLIES = ReasonCode(
    "crab_few_bellies",
    2048,
    "Sex was learned from only {count} photos of one sex. Train on at least {needed} of each.",
    "某一性别的训练照片只有 {count} 张。请每种性别至少用 {needed} 张训练。",
)
SEX_UNCERTAIN = ReasonCode(
    "crab_sex_uncertain",
    2049,
    "The apron is unclear, so the sex is only {confidence:.0%} likely. Check it by hand.",
    "蟹脐不够清楚，性别的置信度只有 {confidence:.0%}。请人工确认。",
)
BELLY_NOT_SEEN = ReasonCode(
    "crab_belly_not_seen",
    2050,
    "No crab's belly could be made out in the belly photo. Show one whole crab on a plain ground.",
    "腹面照片中辨认不出蟹的腹面。请在纯色背景上拍摄一只完整的蟹。",
)

# Weight and length
NO_WEIGHT = ReasonCode(
    "crab_no_weight",
    2060,
    "Grading by weight needs weight_g.",
    "按重量分级需要 weight_g。",
)
WEIGHT_NOT_POSITIVE = ReasonCode(
    "crab_weight_not_positive",
    2061,
    "weight_g should be above 0, but is {weight_g}. Check the scale.",
    "weight_g 应大于 0，实际为 {weight_g}。请检查秤。",
)
TOO_LIGHT = ReasonCode(
    "crab_too_light",
    2062,
    "A weight of {weight_g:g} g is too light for a crab. Give it in grams.",
    "{weight_g:g} 克对蟹来说太轻。请以克为单位。",
)
LENGTH_IMPOSSIBLE = ReasonCode(
    "crab_length_impossible",
    2063,
    "A shell {length_mm:.1f} mm long is outside the {low_mm} to {high_mm} mm of any crab in the "
    "trade. Check mm_per_px, or the length's unit.",
    "壳长 {length_mm:.1f} 毫米，超出商品蟹 {low_mm} 至 {high_mm} 毫米的范围。"
    "请检查 mm_per_px 或壳长的单位。",
)
FATNESS_IMPOSSIBLE = ReasonCode(
    "crab_fatness_impossible",
    2064,
    "A weight of {weight_g:g} g is impossible for a shell {length_mm:.1f} mm long: its fatness "
    "would be {fatness:.1f}, outside {low:.0f} to {high:.0f}. Check the weight, its unit and the "
    "length.",
    "壳长 {length_mm:.1f} 毫米的蟹不可能重 {weight_g:g} 克：肥满度将为 {fatness:.1f}，"
    "超出 {low:.0f} 至 {high:.0f} 的范围。请检查重量、重量单位和壳长。",
)
WEIGHT_IMPOSSIBLE = ReasonCode(
    "crab_weight_impossible",
    2065,
    "A weight of {weight_g:g} g is outside the {low_g:g} to {high_g:g} g expected of a crab. Give "
    "it in grams. For a lighter or heavier crab, give its length too.",
    "重量 {weight_g:g} 克，超出蟹的正常范围（{low_g:g} 至 {high_g:g} 克）。请以克为单位。"
    "更轻或更重的蟹，请同时提供壳长。",
)

# The grade
GRADE_NEEDS_SEX = ReasonCode(
    "crab_grade_needs_sex",
    2080,
    "The sex is unknown, and the grade is {male} if male but {female} if female. Give `sex`, or "
    "a belly photo and a trained model.",
    "性别未知：公蟹为 {male} 级，母蟹为 {female} 级。请提供 `sex`，或腹面照片和训练好的模型。",
)
GRADE_NEEDS_LENGTH = ReasonCode(
    "crab_grade_needs_length",
    2081,
    "The grade could be {better} or {worst}, for want of fatness. Give a back photo or "
    "carapace_length_mm.",
    "缺少肥满度，等级可能是 {better} 或 {worst}。请提供背面照片或 carapace_length_mm。",
)
GRADE_NEEDS_BACK = ReasonCode(
    "crab_grade_needs_back",
    2082,
    "The grade could be {better} or {worst}, for want of shell_grey. Give a back photo.",
    "缺少壳色灰度，等级可能是 {better} 或 {worst}。请提供背面照片。",
)
GRADE_NEAR_LIMIT = ReasonCode(
    "crab_grade_near_limit",
    2083,
    "Within measuring error {measure} is {low:.1f} to {high:.1f}, so the grade could be {better} "
    "or {worst}.",
    "计入测量误差后，{measure} 为 {low:.1f} 至 {high:.1f}，等级可能是 {better} 或 {worst}。",
)
GRADE_UNCERTAIN = ReasonCode(
    "crab_grade_uncertain",
    2084,
    "Grade {grade} is only {confidence:.0%} likely; it could be {other}.",
    "等级 {grade} 的置信度只有 {confidence:.0%}，也可能是 {other}。",
)
MEASURE_UNFAMILIAR = ReasonCode(
    "crab_measure_unfamiliar",
    2085,
    "{measure} {value:.1f} is far from the crabs that the grades were learned from. Check it, or "
    "train on crabs like this one.",
    "{measure} 为 {value:.1f}，与学习等级所用的蟹相差较大。请核对，或用同类的蟹训练。",
)
SEX_NOT_GRADED = ReasonCode(
    "crab_sex_not_graded",
    2086,
    "The grades were learned from no crab of this sex. Train on both sexes.",
    "学习等级时没有这一性别的蟹。请同时用公蟹和母蟹训练。",
)
LIGHT_CHANGED = ReasonCode(
    "crab_light_changed",
    2087,
    "The belt's grey level is {grey:.0f}, outside the {low:.0f} to {high:.0f} that the grades were "
    "learned in, so shell_grey is unreliable. Check the lamp and the exposure, or train again.",
    "背景灰度为 {grey:.0f}，超出学习等级时的范围（{low:.0f} 至 {high:.0f}），壳色灰度不可靠。"
    "请检查光源和曝光，或重新训练。",
)

# The paper's methods
NO_CIRCLE = ReasonCode(
    "crab_no_circle",
    2100,
    "No crab in the back photo: the Hough transform finds no circle. Check the focus, or lower "
    "measuring.edge_threshold.",
    "背面照片中没有蟹：霍夫变换未找到圆。请检查对焦，或降低 measuring.edge_threshold。",
)
BELLY_NARROWER_THAN_TEMPLATE = ReasonCode(
    "crab_belly_too_narrow",
    2101,
    "The belly photo is narrower than the template. Retake it.",
    "腹面照片比模板还窄。请重新拍摄。",
)
GRADE_GUESSED = ReasonCode(
    "crab_grade_guessed",
    2102,
    "The grade is a guess, for want of {missing}.",
    "缺少 {missing}，等级只是估计。",
)
CIRCLE_MISFITS = ReasonCode(
    "crab_circle_misfits",
    2103,
    "The Hough circle is {circle_mm:.1f} mm across, but the traced shell is {length_mm:.1f} mm "
    "long. Set measuring.min_radius and max_radius for your rig, or use the default method.",
    "霍夫圆的直径为 {circle_mm:.1f} 毫米，而描出的蟹壳长 {length_mm:.1f} 毫米。"
    "请按设备设置 measuring.min_radius 和 max_radius，或改用默认方法。",
)

# A model and its options
MIN_ABOVE_MAX = ReasonCode(
    "crab_min_above_max",
    2200,
    "{low_name} ({low:g}) is above {high_name} ({high:g}). Correct one of them.",
    "{low_name}（{low:g}）大于 {high_name}（{high:g}）。请更正其中一项。",
)
MIN_NOT_BELOW_MAX = ReasonCode(
    "crab_min_not_below_max",
    2201,
    "{low_name} should be below {high_name}. Correct one of them.",
    "{low_name} 应小于 {high_name}。请更正其中一项。",
)
NO_SEX_IN_MODEL = ReasonCode(
    "crab_no_sex_in_model",
    2202,
    "This model has not learned to tell the sexes apart. On a line, every crab whose grade depends "
    "on its sex goes to recheck. Train on labelled belly photos of both sexes.",
    "此模型尚未学会区分公母。在产线上，等级与性别有关的蟹都将送复检。"
    "请同时用已标注的公蟹和母蟹腹面照片训练。",
)
GRADES_OF_ONE_SEX = ReasonCode(
    "crab_grades_of_one_sex",
    2203,
    "The grades were learned from one sex only, so every crab of the other goes to recheck. Train "
    "on both sexes.",
    "等级只从一种性别的蟹学得，另一性别的蟹都将送复检。请同时用公蟹和母蟹训练。",
)
GRADE_REPEATED = ReasonCode(
    "crab_grade_repeated",
    2204,
    "The recipe names the grade {grade} more than once, so those crabs all go to one gate.",
    "配方中等级 {grade} 出现了不止一次，这些蟹将全部进入同一个闸门。",
)
GRADES_NAMED_OTHERWISE = ReasonCode(
    "crab_grades_named_otherwise",
    2212,
    "The recipe's grades ({recipe}) are none of the sheet's ({sheet}), so every grade scores as "
    "wrong. Rename them, or give `--set grading=learned`.",
    "配方中的等级（{recipe}）与表格中的等级（{sheet}）名称均不相同，因此所有等级都会被判为错误。"
    "请改名，或使用 `--set grading=learned`。",
)
GRADE_UNREACHABLE = ReasonCode(
    "crab_grade_unreachable",
    2205,
    "No crab can get the grade {grade}. Check its limits, and those of the grades above it.",
    "没有蟹能得到等级 {grade}。请检查该等级及其上方各等级的限值。",
)
GRADE_UNREACHABLE_FOR_SEX = ReasonCode(
    "crab_grade_unreachable_for_sex",
    2206,
    "No {sex} crab can get the grade {grade}, since the grades above it take them all. Check the "
    "limits.",
    "{sex} 无法得到等级 {grade}，因为都被其上方的等级取走了。请检查限值。",
)
SCALE_ERROR_LARGE = ReasonCode(
    "crab_scale_error_large",
    2207,
    "A scale error of {error_g:,g} g sends every crab within {error_g:,g} g of a limit to recheck. "
    "A grader's scale is off by a gram or two: check the number.",
    "称重误差为 {error_g:,g} 克时，距限值 {error_g:,g} 克以内的蟹都将送复检。"
    "分级秤的误差通常只有一两克，请核对该数值。",
)
ONE_GRADE_ONLY = ReasonCode(
    "crab_one_grade_only",
    2208,
    "Every weighed crab has the same grade. Add crabs of other grades.",
    "所有已称重的蟹都是同一等级。请加入其他等级的蟹。",
)
TOO_FEW_OF_A_SEX = ReasonCode(
    "crab_too_few_of_a_sex",
    2209,
    "Learning sex takes at least two belly photos of each sex. Add more.",
    "学习性别时，公蟹和母蟹各需至少两张腹面照片。请补充。",
)
NO_GRADES_LEARNED = ReasonCode(
    "crab_no_grades_learned",
    2210,
    "grading is `learned`, but no grades were learned. Train on weighed crabs of at least two "
    "grades, with a grade or edible_share column.",
    "已选择按学到的等级分级，但此模型没有学过等级。请用至少两个等级的已称重蟹训练，"
    "并标注 grade 或 edible_share。",
)
TOO_FEW_GRADED = ReasonCode(
    "crab_too_few_graded",
    2211,
    "Learning grades takes at least {needed} weighed, labelled crabs, and {count} could be "
    "measured. Add more, or leave out grade and edible_share.",
    "学习等级至少需要 {needed} 只已称重并标注的蟹，而可测量的只有 {count} 只。"
    "请补充，或不要标注 grade 和 edible_share。",
)
