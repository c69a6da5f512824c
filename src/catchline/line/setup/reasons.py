"""What set-up says, with the numbers 708 to 749. A board's and an object's are 700 to 707."""

from catchline.core.reasons import ReasonCode

IN_SETUP = ReasonCode(
    "lane_in_setup", 708, "{who} is setting the lane up.", "{who} 正在调试此通道。"
)
IN_CHECK = ReasonCode(
    "lane_in_check", 709, "{who} is doing the daily check.", "{who} 正在进行每日点检。"
)
CHECK_OFF = ReasonCode(
    "daily_check_off",
    710,
    "The daily check failed: {key} read {measured:.4g}, and should read {expected:.4g} within "
    "{tolerance:.3g}.",
    "每日点检未通过：{key} 的读数为 {measured:.4g}，应为 {expected:.4g}，允差 {tolerance:.3g}。",
)
CHECK_UNMEASURED = ReasonCode(
    "daily_check_unmeasured",
    711,
    "The daily check failed: {key} could not be measured on the reference object.",
    "每日点检未通过：无法在标准件上测得 {key}。",
)
CHANGED_ON_THE_WAY = ReasonCode(
    "setup_changed_on_the_way",
    746,
    "The lane's calibration changed while this piece was on its way.",
    "此件在途中时，通道的标定发生了更改。",
)

# The steps.
NEVER_RAN = ReasonCode(
    "setup_never_ran",
    712,
    "The lane {lane} has not run with this version yet. Start the line first.",
    "通道 {lane} 尚未在此版本下运行过。请先启动产线。",
)
NOT_STARTED = ReasonCode(
    "setup_not_started",
    713,
    "The lane {lane} is not stopped for this step. Start set-up first.",
    "通道 {lane} 尚未为此步骤停线。请先开始调试。",
)
ENGINEER_AT_WORK = ReasonCode(
    "setup_engineer_at_work",
    714,
    "{who} is setting {lane} up. Wait until set-up is finished.",
    "{who} 正在调试 {lane}。请等待调试结束。",
)
NO_SUCH_STEP = ReasonCode(
    "setup_no_such_step",
    715,
    "The lane {lane} has no sensor for this step. Choose another step.",
    "通道 {lane} 没有适用于此步骤的传感器。请选择其他步骤。",
)
NO_READING = ReasonCode(
    "setup_no_reading",
    716,
    "{input} has no new reading. With the line running, send the object past that sensor.",
    "{input} 没有新的读数。请在产线运行时，让该物体经过此传感器。",
)
CHANGED_MEANWHILE = ReasonCode(
    "setup_changed_meanwhile",
    717,
    "A new reading or change has come meanwhile. Look again.",
    "刚刚出现了新的读数或更改。请重新查看。",
)
NOTHING_TO_ROLL_BACK = ReasonCode(
    "setup_nothing_to_roll_back",
    718,
    "The lane {lane} has no set-up change to roll back.",
    "通道 {lane} 没有可回滚的调试更改。",
)
KNIFE_OUTDATED = ReasonCode(
    "setup_knife_outdated",
    719,
    "The scan's scale has changed since the knife was calibrated. Calibrate the knife again, or "
    "roll the scale back.",
    "标定刀具之后，扫描比例已更改。请重新标定刀具，或回滚扫描比例。",
)

# Scans.
NOT_PROFILES = ReasonCode(
    "setup_not_profiles",
    720,
    "This step needs a scan of profiles with step_mm and pitch_mm. Give rough values in the "
    "lane's settings. For a point cloud, use `catchline knife`.",
    "此步骤需要带有 step_mm 和 pitch_mm 的轮廓扫描。请在通道设置中填入大致数值。"
    "点云请使用 `catchline knife`。",
)
NO_BELT = ReasonCode(
    "setup_no_belt",
    721,
    "The belt is not seen around the object. Lengthen the exposure, and leave bare belt in view.",
    "物体周围看不到输送带。请延长曝光时间，并在视野中留出空白带面。",
)
NO_BLOCK = ReasonCode(
    "setup_no_block",
    722,
    "No whole, flat rectangle is in the scan. Send a matt one alone, in the middle of the belt.",
    "扫描中没有完整、平整的矩形物体。请将哑光的物体单独放在输送带中央送入。",
)
BLOCK_CROSSWISE = ReasonCode(
    "setup_block_crosswise",
    723,
    "The block reads {length_mm:.0f} mm along the belt and {width_mm:.0f} mm across. Lay its long "
    "side along the belt. If it did lie so, first correct the lane's settings roughly.",
    "量块沿带方向为 {length_mm:.0f} mm，横向为 {width_mm:.0f} mm。请让长边沿输送带方向摆放。"
    "如已如此摆放，请先大致修正通道设置。",
)
BLOCK_TOO_SQUARE = ReasonCode(
    "setup_block_too_square",
    724,
    "The block's length must be at least {ratio:g} times its width. Check the sizes, or use a "
    "longer block.",
    "量块的长度至少应为宽度的 {ratio:g} 倍。请核对尺寸，或改用更长的量块。",
)
HEIGHT_OFF = ReasonCode(
    "setup_height_off",
    725,
    "The block reads {measured_mm:.2f} mm high, and is {true_mm:g} mm. Multiply the sensor's "
    "z_scale_mm by {factor:.4f} in the config, and start the line again.",
    "量块高度读数为 {measured_mm:.2f} mm，实际为 {true_mm:g} mm。请在配置文件中将传感器的 "
    "z_scale_mm 乘以 {factor:.4f}，然后重启产线。",
)
STATED_BY_FILE = ReasonCode(
    "setup_stated_by_file",
    726,
    "The sensor's files state their own {name}. Multiply it by {factor:.4f} in the sensor's "
    "software.",
    "传感器导出的文件自带 {name}。请在传感器软件中将其乘以 {factor:.4f}。",
)

# The knife.
TOO_FEW_MARKS = ReasonCode(
    "knife_too_few_marks",
    727,
    "A calibration needs {needed} points or more, and has {count}.",
    "标定至少需要 {needed} 个点，目前只有 {count} 个。",
)
MARKS_IN_LINE = ReasonCode(
    "knife_marks_in_line",
    728,
    "The calibration points lie nearly on one line. Spread them along and across the belt.",
    "标定点几乎在一条直线上。请让它们沿带方向和横向都分散开。",
)
MARKS_DISAGREE = ReasonCode(
    "knife_marks_disagree",
    729,
    "The points do not agree: the map scales lengths by {least:.3g} to {most:.3g}, and should by "
    "about 1. Check their order, and that both frames are in mm.",
    "各点不一致：该映射将长度缩放 {least:.3g} 至 {most:.3g} 倍，而应约为 1 倍。"
    "请核对各点的顺序，并确认两个坐标系的单位都是毫米。",
)
MARK_MISSED = ReasonCode(
    "knife_mark_missed",
    730,
    "The fit misses point {name} by {miss_mm:.2f} mm, and may by {tolerance_mm:g} mm. Measure it "
    "again.",
    "拟合结果与点 {name} 相差 {miss_mm:.2f} mm，允差为 {tolerance_mm:g} mm。请重新测量该点。",
)

# Join windows.
TOO_FEW_SINGLES = ReasonCode(
    "windows_too_few_pieces",
    731,
    "{count} of {needed} pieces have come singly. Send them at least {gap_s:.0f} s apart.",
    "已单独通过 {count} 件，共需 {needed} 件。每件之间请至少间隔 {gap_s:.0f} 秒。",
)
NOT_ONE_READING = ReasonCode(
    "windows_not_one_reading",
    732,
    "Piece {number} had {count} readings of {input}, and should have one. Check that sensor, "
    "clear the readings and send the pieces again.",
    "第 {number} 件有 {count} 个 {input} 读数，应为 1 个。请检查该传感器，清除读数后重新送料。",
)
PAST_DEADLINE = ReasonCode(
    "windows_past_deadline",
    733,
    "{input} is read too late for the lane's deadline. Raise deadline_s above {needed_s:.2f} in "
    "the config, or move the sensor nearer the photo-eye.",
    "{input} 的读数来得太晚，赶不上通道的时限。请在配置文件中将 deadline_s 调到 {needed_s:.2f} "
    "以上，或把传感器移近光电开关。",
)

# The daily check.
NO_REFERENCE = ReasonCode(
    "check_no_reference",
    734,
    "The lane {lane} has no reference object yet. Store one during set-up.",
    "通道 {lane} 还没有标准件。请在调试时保存一个标准件。",
)
TRUE_VALUE_MISSING = ReasonCode(
    "check_true_value_missing",
    735,
    "Give the reference object's true {key}, from its certificate or from callipers.",
    "请根据证书或卡尺测量结果，填写标准件 {key} 的真实值。",
)
NO_SUCH_MEASURE = ReasonCode(
    "check_no_such_measure",
    736,
    "The check has no {name}. It has: {names}.",
    "点检中没有 {name}。现有：{names}。",
)
ALL_LEFT_OUT = ReasonCode(
    "check_all_left_out",
    737,
    "A check needs at least one sensor. Leave fewer out.",
    "点检至少需要一个传感器。请少排除一些。",
)

# Aids to a live signal.
TOO_BRIGHT = ReasonCode(
    "aid_too_bright",
    738,
    "{share:.0%} of the photo is pure white. Shorten the exposure, or lower the gain.",
    "照片中有 {share:.0%} 为纯白。请缩短曝光时间或降低增益。",
)
TOO_DARK = ReasonCode(
    "aid_too_dark",
    739,
    "The brightest parts reach only {grey:.0f} of 255. Add light, or lengthen the exposure.",
    "最亮处只有 {grey:.0f}（满值 255）。请增加照明或延长曝光时间。",
)
BLURRED = ReasonCode(
    "aid_blurred",
    740,
    "The sharpest edges are {width_px:.1f} pixels wide. Lay the board in view, and turn the focus "
    "until this number is smallest.",
    "最清晰的边缘宽 {width_px:.1f} 像素。请放入标定板，调焦直到此数值最小。",
)
GAIN_HIGH = ReasonCode(
    "aid_gain_high",
    741,
    "{channel} uses {share:.0%} of its range. Lower the gain until the largest piece uses 80%.",
    "{channel} 已用到量程的 {share:.0%}。请降低增益，使最大的产品约占 80%。",
)
GAIN_LOW = ReasonCode(
    "aid_gain_low",
    742,
    "{channel} uses {share:.0%} of its range. Raise the gain until the largest piece uses 80%.",
    "{channel} 只用到量程的 {share:.0%}。请提高增益，使最大的产品约占 80%。",
)
FLAT_CHANNEL = ReasonCode(
    "aid_flat_channel",
    743,
    "{channel} never changes. Check its cable and its amplifier.",
    "{channel} 的信号没有任何变化。请检查线缆和放大器。",
)
POINTS_MISSING = ReasonCode(
    "aid_points_missing",
    744,
    "{share:.0%} of the points are missing. Change the exposure, and clean the sensor's windows.",
    "有 {share:.0%} 的点缺失。请调整曝光，并清洁传感器窗口。",
)
HEIGHTS_NOISY = ReasonCode(
    "aid_heights_noisy",
    745,
    "The heights have {noise_mm:.2f} mm of noise. Shade the sensor, and check its exposure.",
    "高度噪声为 {noise_mm:.2f} mm。请为传感器遮光，并检查曝光。",
)
