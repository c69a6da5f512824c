"""The shrimp station's words on the operator page."""

from catchline.core.translations import Translations

TRANSLATIONS = Translations(
    titles={
        "shrimp": ("Shrimp", "虾仁"),
        "file": ("Whisker", "触须"),
        "stroke": ("Stroke", "触须信号"),
        "contact": ("Contact", "接触段"),
        "shell": ("Shell", "虾壳"),
        "shell=true": ("Shell left", "残壳"),
        "shell=false": ("Peeled", "已去壳"),
        "contact_level": ("Contact level", "接触强度"),
        "noise_floor": ("Noise floor", "本底噪声"),
        "texture": ("Texture", "纹理"),
        "hardness": ("Hardness", "硬度"),
        "shell_on_caught": ("Shell caught", "残壳被拦下"),
        "good_sent_back": ("Peeled shrimp sent back", "已去壳的被退回"),
        "catch_share": ("Shell to catch", "残壳检出率"),
    },
    advice={
        "catch_share": (
            "The share of shell-on shrimp that must not pass. More sends more to recheck.",
            "必须拦下的残壳虾比例。数值越高，送复检的越多。",
        ),
        "contact_level": (
            "Check the whisker for wear, and its height over the belt.",
            "请检查触须是否磨损，以及它与输送带的距离。",
        ),
        "noise_floor": (
            "Check the whisker's cable, its shield and the amplifier.",
            "请检查触须的线缆、屏蔽和放大器。",
        ),
    },
    reasons={
        "Probably peeled": "可能已去壳，但把握不足以达到设定的残壳检出率。",
        "unlike any in training": "信号与训练数据差别较大，请检查触须及其接线。",
        "samples a millimetre": "采样过疏，请提高采样率或降低带速。",
        "more than one contact": "信号中似乎不止一只虾。",
        "Check that a shrimp passed": "未检测到接触，请检查触须高度和触发时机。",
        "Touching shrimp": "虾仁相互接触，请拉开间距。",
        "A gap in the data": "数据有丢失，请检查传感器连接。",
        "during this contact": "信号不完整，请复检。",
        "felt nothing": "已触发但触须无信号，请检查其高度和接线。",
        "too short": "信号过短。",
        "is dead": "有通道无信号，请检查传感器和接线。",
        "is clipped": "信号削顶，请调低放大器增益。",
        "sampling rate is unknown": "采样率未知，请设置 rate_hz。",
        "channel(s)": "通道数与训练时不同。",
    },
)
