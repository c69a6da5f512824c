"""The shrimp station's words: on the operator page, and in the reasons of its verdicts."""

from catchline.core.declaration.translations import Translations
from catchline.core.reasons import ReasonCode
from catchline.stations.shrimp.measure.camera import reasons  # noqa: F401  (Declares its codes.)

SPLIT_NEEDS_RATE = ReasonCode(
    "shrimp_split_needs_rate",
    1350,
    "Splitting a recording needs its sampling rate. Give rate_hz.",
    "拆分连续记录需要采样率，请提供 rate_hz。",
)
BAD_TRIGGER_DELAY = ReasonCode(
    "shrimp_bad_trigger_delay",
    1351,
    "trigger_delay_s is {delay_s:g}, and should be from 0 to {max_s} seconds. Mount the beam at "
    "the whisker or before it.",
    "trigger_delay_s 为 {delay_s:g}，应在 0 到 {max_s} 秒之间。请把光电开关装在触须处或其上游。",
)

TRANSLATIONS = Translations(
    titles={
        "shrimp": ("Shrimp", "虾仁"),
        "file": ("Whisker", "触须"),
        "stroke": ("Stroke", "触须信号"),
        "sample": ("Sample", "采样点"),
        "contact": ("Contact", "接触段"),
        "shell": ("Shell", "虾壳"),
        "shell=true": ("Shell left", "残壳"),
        "shell=false": ("Peeled", "已去壳"),
        "contact_level": ("Contact level", "接触强度"),
        "noise_floor": ("Noise floor", "本底噪声"),
        "texture": ("Texture", "纹理"),
        "hardness": ("Hardness", "硬度"),
        "photo": ("Photo", "照片"),
        "body": ("Body", "虾体"),
        "midline": ("Midline", "中线"),
        "length_mm": ("Length", "体长"),
        "weight_g": ("Weight", "重量"),
        "size_class": ("Size", "规格"),
        "size_class=shell": ("No size", "不分级"),
        "count_per_lb": ("Count a pound", "每磅只数"),
        "count_per_kg": ("Count a kilogram", "每千克只数"),
        "uniformity_ratio": ("Uniformity ratio", "均匀度"),
        "departure": ("Departure from peeled", "与去壳虾的差异"),
        "touch_shell": ("Shell by touch", "触须判定残壳"),
        "camera_shell": ("Shell by camera", "相机判定残壳"),
        "belt_grey": ("Belt brightness", "输送带亮度"),
        "body_grey": ("Shrimp brightness", "虾体亮度"),
        "blur": ("Blur", "模糊度"),
        "send_back_share": ("Good shrimp the camera may send back", "相机允许退回的合格虾比例"),
        "senses": ("Senses", "检测方式"),
        "photo_features": ("Judge photos by", "照片判定依据"),
        "photo_features=colour": ("Colour (offline)", "颜色（可离线）"),
        "photo_features=backbone": ("DINOv2 (a download)", "DINOv2（需下载）"),
        "size_limits": ("Size classes", "规格分级"),
        "size_unit": ("Count unit", "计数单位"),
        "shell_on_caught": ("Shell caught", "残壳被拦下"),
        "good_sent_back": ("Peeled shrimp sent back", "已去壳的被退回"),
        "catch_share": ("Shell to catch", "残壳检出率"),
    },
    advice={
        "senses": (
            "Automatic uses every sense that training had.",
            "自动：使用训练时具备的全部传感方式。",
        ),
        "photo_features": (
            "Colour needs no download and is faster, but misses more small patches.",
            "颜色特征无需下载且更快，但更容易漏检小块残壳。",
        ),
        "size_limits": (
            "The highest count of each size class.",
            "各规格的最大只数。",
        ),
        "size_unit": (
            "The weight in which shrimp are counted.",
            "计算只数所用的重量单位。",
        ),
        "catch_share": (
            "The share of shell-on shrimp that must not pass. More sends more to recheck.",
            "必须拦下的残壳虾比例。数值越高，送复检的越多。",
        ),
        "send_back_share": (
            "More catches smaller patches of shell, and sends more good shrimp to recheck.",
            "数值越高，能检出的残壳越小，送复检的合格虾也越多。",
        ),
        "belt_grey": (
            "Check the lamps and the exposure, and clean the belt.",
            "请检查光源和曝光，并清洁输送带。",
        ),
        "blur": ("Clean the lens, and check its focus.", "请清洁镜头并检查对焦。"),
        "contact_level": (
            "Check the whisker for wear, and its height over the belt.",
            "请检查触须是否磨损，以及它与输送带的距离。",
        ),
        "noise_floor": (
            "Check the whisker's cable, its shield and the amplifier.",
            "请检查触须的线缆、屏蔽和放大器。",
        ),
    },
)

NO_INPUT = ReasonCode(
    "shrimp_input_absent",
    1500,
    "No stroke or photo was given. Name the whisker's recording in `file`, or a photo in `photo`.",
    "未提供触须信号或照片。请在 `file` 中给出触须记录文件，或在 `photo` 中给出照片。",
)

# The recording and the sensor.
NO_STROKE = ReasonCode(
    "stroke_absent",
    1001,
    "No stroke was given. Name the whisker's recording in `file`.",
    "未提供触须信号。请在 `file` 中给出其记录文件。",
)
RATE_CONFLICT = ReasonCode(
    "stroke_rate_conflict",
    1002,
    "rate_hz is {stated_hz:g}, but the file says that it was recorded at {file_hz:g} Hz. Correct "
    "rate_hz, or leave it out to use the file's own rate.",
    "rate_hz 为 {stated_hz:g}，但文件记录的采样率为 {file_hz:g} Hz。请更正 rate_hz，"
    "或留空以使用文件自带的采样率。",
)
NO_RATE = ReasonCode(
    "stroke_rate_unknown",
    1003,
    "The sampling rate is unknown. Give rate_hz.",
    "采样率未知。请设置 rate_hz。",
)
RATE_ASSUMED = ReasonCode(
    "stroke_rate_assumed",
    1004,
    "The sampling rate is unknown, so the model's {rate_hz:g} Hz was assumed. Give rate_hz.",
    "采样率未知，已按模型的 {rate_hz:g} Hz 处理。请设置 rate_hz。",
)
RATE_IMPLAUSIBLE = ReasonCode(
    "stroke_rate_implausible",
    1005,
    "At the model's rate and belt speed, these {count} samples would be {resampled}. Check "
    "rate_hz and belt_mm_s, and their units.",
    "按模型的采样率和带速，这 {count} 个采样点将变为 {resampled} 个。"
    "请检查 rate_hz、belt_mm_s 及其单位。",
)
TOO_FEW_SAMPLES = ReasonCode(
    "stroke_too_few_samples",
    1006,
    "The stroke is too short to hold a contact: {count} samples, and at least {least} are needed."
    " Record for longer.",
    "信号过短：只有 {count} 个采样点，至少需要 {least} 个。请延长记录时间。",
)
WRONG_CHANNELS = ReasonCode(
    "stroke_wrong_channels",
    1007,
    "The model needs {needed} channel(s) ({names}), but the stroke has {count}. Record the same "
    "channels as in training.",
    "模型需要 {needed} 个通道（{names}），但信号有 {count} 个。请记录与训练时相同的通道。",
)
WRONG_UNIT = ReasonCode(
    "stroke_wrong_unit",
    1008,
    "Channel {channel} is in {unit}, which cannot be converted to the model's {model_unit}. "
    "Record it as in training, or train again.",
    "通道 {channel} 的单位是 {unit}，无法换算为模型的 {model_unit}。请按训练时的方式记录，"
    "或重新训练。",
)
NOT_FINITE = ReasonCode(
    "stroke_not_finite",
    1009,
    "Channel {channel} has samples that are missing (NaN) or not finite. Check the sensor's link,"
    " and record again.",
    "通道 {channel} 有缺失（NaN）或无效的采样点。请检查传感器连接，并重新记录。",
)
DEAD_CHANNEL = ReasonCode(
    "stroke_dead_channel",
    1010,
    "Channel {channel} is dead: every sample is {value:g}. Check its sensor and wiring.",
    "通道 {channel} 无信号：所有采样点均为 {value:g}。请检查传感器和接线。",
)
CLIPPED = ReasonCode(
    "stroke_clipped",
    1011,
    "Channel {channel} is clipped: {share:.1%} of its samples are at a rail, and {most:.0%} is "
    "the limit. Lower the amplifier's gain.",
    "通道 {channel} 削顶：{share:.1%} 的采样点达到量程极限，上限为 {most:.0%}。请调低放大器增益。",
)
LEVEL = ReasonCode(
    "stroke_level",
    1012,
    "The level of channel {channel} is {ratio:.3g} times the usual one in training. Check the "
    "recording's unit (such as mV for V), the amplifier's gain and the whisker.",
    "通道 {channel} 的信号强度是训练时的 {ratio:.3g} 倍。"
    "请检查记录的单位（如 mV 与 V）、放大器增益和触须。",
)
UNFAMILIAR = ReasonCode(
    "stroke_unfamiliar",
    1013,
    "This stroke is unlike any in training. Check the whisker and its wiring, or train with "
    "strokes like it.",
    "信号与训练数据差别较大。请检查触须及其接线，或加入此类信号重新训练。",
)
TOO_COARSE = ReasonCode(
    "stroke_too_coarse",
    1014,
    "The stroke has {share:.0%} of the training strokes' samples a millimetre. Sample faster, "
    "slow the belt, or train at these settings.",
    "每毫米的采样点数只有训练时的 {share:.0%}。请提高采样率、降低带速，或按当前设置重新训练。",
)
BELT_SPEED = ReasonCode(
    "stroke_belt_speed",
    1015,
    "The belt ran at {belt_mm_s:g} mm/s, and in training at {slowest_mm_s:g} to {fastest_mm_s:g}."
    " Check belt_mm_s, or train at this speed.",
    "带速为 {belt_mm_s:g} mm/s，而训练时为 {slowest_mm_s:g} 至 {fastest_mm_s:g}。"
    "请检查 belt_mm_s，或按此带速重新训练。",
)
WRONG_DURATION = ReasonCode(
    "stroke_wrong_duration",
    1016,
    "The stroke lasts {duration_s:.2f} s, and this method reads a fixed {window_s:.2f} s. Record "
    "that long, or use `default`.",
    "信号时长为 {duration_s:.2f} 秒，而此方法固定读取 {window_s:.2f} 秒。请按该时长记录，"
    "或改用 `default`。",
)

# The contact.
NO_CONTACT = ReasonCode(
    "contact_absent",
    1101,
    "No contact: the whisker felt only its own noise. Check that a shrimp passed, the whisker's "
    "height, and the trigger's timing.",
    "未检测到接触，只有噪声。请确认有虾经过，并检查触须高度和触发时机。",
)
FAINT_CONTACT = ReasonCode(
    "contact_faint",
    1102,
    "The contact is too faint to find. Check that a shrimp passed, the whisker's height, and the "
    "trigger's timing.",
    "接触信号过弱。请确认有虾经过，并检查触须高度和触发时机。",
)
CONTACT_CUT = ReasonCode(
    "contact_cut_off",
    1103,
    "The recording begins or ends during this contact, so part of the shrimp was not felt. "
    "Recheck the shrimp, and check the trigger's timing.",
    "记录在接触过程中开始或结束，虾体有一部分未被检测。请复检，并检查触发时机。",
)
CONTACT_FROZEN = ReasonCode(
    "contact_frozen",
    1104,
    "The signal stands still in or beside the contact, so part of the shrimp may be missing. "
    "Check the sensor's link, and record again.",
    "接触段内或其两端的信号停滞不变，可能缺失部分虾体。请检查传感器连接，并重新记录。",
)
CONTACT_SHORT = ReasonCode(
    "contact_short",
    1105,
    "The contact is shorter than those in training, so it may be only part of a shrimp. Record "
    "the whole shrimp, or train with shrimp this short.",
    "接触段比训练时的短，可能只是虾体的一部分。请记录整只虾，或加入这样短的虾重新训练。",
)
CONTACT_LONG = ReasonCode(
    "contact_long",
    1106,
    "The contact is longer than any in training, so there may be more than one contact in it. "
    "Feed one shrimp at a time, or train with shrimp this long.",
    "接触段比训练时的都长，可能不止一只虾。请逐只送料，或加入这样长的虾重新训练。",
)
SEVERAL_CONTACTS = ReasonCode(
    "contact_several",
    1107,
    "The recording seems to hold more than one contact. Record one shrimp at a time, or split the"
    " recording.",
    "信号中似乎不止一次接触。请逐只记录，或先分割记录。",
)
OVERLAP = ReasonCode(
    "contact_overlap",
    1108,
    "The load on the whisker rises again within the contact, as where shrimp overlap or shell "
    "begins. Recheck, and feed one shrimp at a time.",
    "接触过程中触须受力再次上升，可能是虾体重叠或有残壳。请复检，并逐只送料。",
)

# The answer.
TOO_CLOSE = ReasonCode(
    "shell_too_close",
    1201,
    "Probably peeled, but not clearly enough to catch {catch_percent:g}% of shell-on. At that "
    "catch_share about {sent_back:.0%} of good shrimp are sent back.",
    "可能已去壳，但把握不足以检出 {catch_percent:g}% 的残壳虾。按此 catch_share，"
    "约 {sent_back:.0%} 的合格虾会被退回。",
)
WEAK_SENSOR = ReasonCode(
    "shell_or_weak_sensor",
    1202,
    "Probably peeled, but shell would feel like this through a weak sensor. If this is frequent, "
    "check the amplifier's gain and the whisker.",
    "可能已去壳，但传感器偏弱时残壳也会是这样的信号。若频繁出现，请检查放大器增益和触须。",
)
FEW_STROKES = ReasonCode(
    "shell_limit_estimated",
    1203,
    "The limit is a strict estimate from {count} shell-on strokes; train on {needed} or more to "
    "measure it.",
    "该界限是由 {count} 条残壳信号从严估计的；请用 {needed} 条以上训练，以便实测。",
)
BASELINE = ReasonCode(
    "shell_baseline",
    1204,
    "This baseline never looks at the stroke. Use another method to act on.",
    "此基线方法不读取信号。实际使用请选择其他方法。",
)

# The stream.
STREAM_GAP = ReasonCode(
    "whisker_data_gap",
    1301,
    "A gap in the data: {lost} samples were lost here. Check the sensor's link.",
    "数据有丢失：此处缺少 {lost} 个采样点。请检查传感器连接。",
)
CHANNELS_CHANGED = ReasonCode(
    "whisker_channels_changed",
    1302,
    "The stream had {before} channels and now has {count}. Check the sensor's connection.",
    "数据流原有 {before} 个通道，现为 {count} 个。请检查传感器连接。",
)
NEVER_RESTS = ReasonCode(
    "whisker_never_rests",
    1303,
    "The whisker did not come to rest. Clear any jam. Feed the shrimp at least 0.25 s apart.",
    "触须一直未静止。请清除堵料，并保持虾的间隔至少 0.25 秒。",
)
FELT_NOTHING = ReasonCode(
    "whisker_felt_nothing",
    1304,
    "The trigger fired, but the whisker felt nothing. Check its height and wiring.",
    "已触发但触须无信号。请检查其高度和接线。",
)
PAIR_TWO_TRIGGERS = ReasonCode(
    "shrimp_pair_two_triggers",
    1305,
    "Touching shrimp: the trigger fired more than once in one contact. Feed the shrimp at least "
    "0.25 s apart.",
    "虾相互接触：一次接触中多次触发。请保持虾的间隔至少 0.25 秒。",
)
PAIR_OVER_LIMIT = ReasonCode(
    "shrimp_pair_over_limit",
    1306,
    "Touching shrimp: the contact is {length_mm:.0f} mm long, and max_length_mm is "
    "{max_length_mm:g}. Feed the shrimp at least 0.25 s apart. Check belt_mm_s too.",
    "虾相互接触：接触段长 {length_mm:.0f} mm，而 max_length_mm 为 {max_length_mm:g}。"
    "请保持虾的间隔至少 0.25 秒，并检查 belt_mm_s。",
)
PAIR_OVER_RECENT = ReasonCode(
    "shrimp_pair_over_recent",
    1307,
    "Touching shrimp: the contact is far longer than the recent ones. Feed the shrimp at least "
    "0.25 s apart.",
    "虾相互接触：接触段远长于最近的虾。请保持虾的间隔至少 0.25 秒。",
)
PAIR_WITH_GAP = ReasonCode(
    "shrimp_pair_with_gap",
    1308,
    "Touching shrimp: the whisker came off one body and onto another. Feed the shrimp at least "
    "0.25 s apart.",
    "虾相互接触：触须离开一只虾后紧接着碰到另一只。请保持虾的间隔至少 0.25 秒。",
)

# Training
TOO_FEW_PEELED_PHOTOS = ReasonCode(
    "camera_too_few_peeled",
    1800,
    "The camera learns from photos of peeled shrimp, and needs {needed} or more, but has {count}. "
    "Add rows with shell = 0; 30 or more is better.",
    "相机从已去壳虾的照片学习，至少需要 {needed} 张，现在只有 {count} 张。"
    "请补充标注为已去壳的虾，30 只以上更好。",
)
SENSE_NOT_TRAINED = ReasonCode(
    "shrimp_sense_not_trained",
    1801,
    "senses is {senses}, but training had no {lacking}. Train with it, or set senses to auto.",
    "所选的传感方式为 {senses}，但训练时没有 {lacking}。请用它重新训练，或改为自动。",
)
TOO_FEW_STROKES = ReasonCode(
    "shrimp_too_few_strokes",
    1802,
    "Training needs at least {needed} shell-on and {needed} peeled strokes, and has {shell_on} and "
    "{peeled}. Label more of both.",
    "训练至少需要残壳和已去壳的信号各 {needed} 条，现在分别为 {shell_on} 条和 {peeled} 条。"
    "请两类都多标注一些。",
)
