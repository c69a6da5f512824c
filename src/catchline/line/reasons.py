"""What the line itself says of a piece or a lane, in both languages."""

from catchline.core.reasons import ReasonCode

# Joining readings to pieces.
READING_MISSING = ReasonCode(
    "reading_missing",
    500,
    "No reading of {input} fits this piece. Check the device, and that after_s matches the belt.",
    "没有与此件对应的 {input} 读数。请检查设备，并确认 after_s 与输送带相符。",
)
TWO_READINGS = ReasonCode(
    "two_readings",
    501,
    "Two readings of {input} fit this piece. Space the animals further apart.",
    "有两个 {input} 读数都与此件相符。请加大物料间距。",
)
READING_SHARED = ReasonCode(
    "reading_shared",
    502,
    "One reading of {input} fits two pieces. Space the animals further apart, or narrow after_s.",
    "一个 {input} 读数同时与两件相符。请加大物料间距，或缩小 after_s。",
)
OUT_OF_STEP = ReasonCode(
    "out_of_step",
    503,
    "A reading of {input} was missing or extra, so later readings may belong to other pieces.",
    "{input} 的读数曾缺失或多出，之后的读数可能属于其他件。",
)
LOST_OR_LAGGING = ReasonCode(
    "lost_or_lagging",
    504,
    "Either a reading of {input} was lost, or its readings arrive {late_s:.1f} s late and belong "
    "to earlier pieces.",
    "{input} 或是丢失了读数，或是读数迟到 {late_s:.1f} 秒，因而属于更早的件。",
)
LAGGING = ReasonCode(
    "input_lagging",
    505,
    "The readings of {input} arrive {late_s:.1f} s late: {delay_s:.1f} s after their trigger, "
    "where after_s allows {allowed_s:g} s.",
    "{input} 的读数迟到 {late_s:.1f} 秒：在触发后 {delay_s:.1f} 秒才到达，"
    "而 after_s 只允许 {allowed_s:g} 秒。",
)

# Why a lane cannot take or finish a piece.
STALE_TRIGGER = ReasonCode(
    "stale_trigger",
    510,
    "The trigger came too long after its stamp to tell which piece it meant. Check the PLC's "
    "connection and polling rate.",
    "触发信号比其时间戳晚得太多，无法判断对应哪一件。请检查 PLC 的连接和轮询周期。",
)
INPUT_DOWN = ReasonCode(
    "input_down", 511, "The device for {input} does not work.", "{input} 的设备无法工作。"
)
NOT_CONNECTED = ReasonCode("input_not_connected", 512, "Not connected yet.", "尚未连接。")
DRIVER_FAILED = ReasonCode(
    "driver_failed", 513, "The driver failed ({error}).", "驱动程序出错（{error}）。"
)
NO_STREAM = ReasonCode(
    "station_reads_no_stream",
    514,
    "The station {station} reads no stream. Give it a folder of files.",
    "工位 {station} 不能读取连续数据流。请改用文件夹。",
)
UNKNOWN_JOB = ReasonCode(
    "unknown_job",
    515,
    "The PLC asks for job {job}, which is unknown.",
    "PLC 请求的作业 {job} 不存在。",
)
MODEL_WARMING = ReasonCode(
    "model_warming", 516, "Model {model_id} is warming up.", "模型 {model_id} 正在预热。"
)
MODEL_UNLOADABLE = ReasonCode(
    "model_unloadable",
    517,
    "Model {model_id} does not load: {error}",
    "模型 {model_id} 无法加载：{error}",
)
WORKER_DIED = ReasonCode(
    "worker_died",
    518,
    "The worker for model {model_id} died or hung.",
    "模型 {model_id} 的工作进程已退出或无响应。",
)
PAST_DEADLINE = ReasonCode(
    "past_deadline",
    519,
    "No verdict within the deadline of {deadline_s:g} s.",
    "未能在 {deadline_s:g} 秒的时限内给出判定。",
)
NO_MODEL = ReasonCode(
    "no_model_yet",
    520,
    "Collected for labelling: there is no model yet.",
    "已采集，供标注使用：目前还没有模型。",
)
LINE_STOPPED = ReasonCode("line_stopped", 521, "Catchline was stopped.", "Catchline 已停止。")
RECORD_UNWRITABLE = ReasonCode(
    "record_unwritable", 522, "Cannot write the record: {error}.", "无法写入记录：{error}。"
)
PLC_SILENT = ReasonCode("plc_silent", 523, "The PLC has stopped writing.", "PLC 已停止写入。")
BUFFER_OVERRUN = ReasonCode(
    "buffer_overrun", 524, "The result buffer has overflowed.", "结果缓冲区已溢出。"
)
SIMULATOR_STOPPED = ReasonCode(
    "simulator_stopped", 525, "The simulated device has stopped.", "模拟设备已停止。"
)

# The encoder, and the PLC's own load cell.
ENCODER_SILENT = ReasonCode(
    "encoder_silent",
    526,
    "The PLC is not writing the encoder's count. Check that it writes live_encoder in every cycle.",
    "PLC 没有写入编码器计数。请确认它在每个周期都写入 live_encoder。",
)
BELT_REVERSED = ReasonCode(
    "belt_reversed",
    527,
    "The encoder's count went backwards. Check the belt, and the sign of encoder.mm_per_count.",
    "编码器计数发生倒退。请检查输送带，以及 encoder.mm_per_count 的正负号。",
)
BELT_TOO_FAST = ReasonCode(
    "belt_too_fast",
    528,
    "The encoder's count jumped, or the belt ran faster than {speed_mm_s:g} mm/s. Check "
    "encoder.top_speed_mm_s and encoder.mm_per_count.",
    "编码器计数跳变，或带速超过了 {speed_mm_s:g} 毫米/秒。请检查 encoder.top_speed_mm_s 和 "
    "encoder.mm_per_count。",
)
ENCODER_STUCK = ReasonCode(
    "encoder_stuck",
    529,
    "Pieces pass the photo-eye, but the encoder's count stands still. Check the encoder.",
    "有物料经过光电开关，但编码器计数没有变化。请检查编码器。",
)
STOPPED_TOO_LONG = ReasonCode(
    "belt_stopped_too_long",
    532,
    "The piece waited on the belt for more than {seconds:g} s.",
    "该件在输送带上等待超过了 {seconds:g} 秒。",
)
PLC_WEIGHT_MISSING = ReasonCode(
    "plc_weight_missing",
    533,
    "The PLC sent no weight with this piece's number. Check that it writes weight_number in time.",
    "PLC 没有发送带此件编号的重量。请确认它及时写入 weight_number。",
)
PLC_WEIGHT_REFUSED = ReasonCode(
    "plc_weight_refused",
    534,
    "The PLC's weight is {weight_g:g} g, and should be above 0. Weigh the piece again.",
    "PLC 给出的重量为 {weight_g:g} 克，应大于 0。请重新称量。",
)
PLC_WEIGHED_TWICE = ReasonCode(
    "plc_weighed_twice",
    535,
    "The PLC sent two weights with this piece's number. Check its tracking.",
    "PLC 为此件的编号发送了两个重量。请检查其跟踪程序。",
)
LOT_NOT_STARTED = ReasonCode(
    "lot_not_started",
    537,
    "The PLC's lot {number} could not be started, because the record cannot be written.",
    "记录无法写入，因此未能开始 PLC 指定的批次 {number}。",
)

# Packing.
NO_WEIGHT_TO_PACK = ReasonCode(
    "no_weight_to_pack",
    536,
    "The piece has no weight, and its boxes are filled by weight. Give the lane a weight.",
    "该件没有重量，而它的箱子按重量装箱。请为该通道提供重量。",
)

# The sensor's health.
SENSOR_ALARM = ReasonCode(
    "sensor_alarm",
    530,
    "The sensor is not as it was in training: {name} has drifted.",
    "传感器状态与训练时不同：{name} 已漂移。",
)
SENSOR_OUTLIER = ReasonCode(
    "sensor_outlier",
    531,
    "The sensor's {name} is {value:.3g}, far from the {low:.3g} to {high:.3g} of training. Check "
    "the sensor.",
    "传感器的 {name} 为 {value:.3g}，远离训练时的 {low:.3g} 至 {high:.3g}。请检查传感器。",
)

# The knife.
CUT_MISSING = ReasonCode(
    "cut_missing",
    540,
    "The verdict has no cut of two points or more. Cut by hand.",
    "判定结果中没有至少含两个点的切割线。请手工切割。",
)
CUT_TOO_SLANTED = ReasonCode(
    "cut_too_slanted",
    541,
    "The cut slants by {slant_deg:.0f}°, and the knife allows {limit_deg:g}°. Lay the animal "
    "along the belt.",
    "切割线倾斜 {slant_deg:.0f}°，而刀具只允许 {limit_deg:g}°。请将物料顺着输送带摆放。",
)
CUT_OUT_OF_REACH = ReasonCode(
    "cut_out_of_reach",
    542,
    "The cut lies at {axis} = {position_mm:.0f} mm, and the knife reaches from {low_mm:.0f} to "
    "{high_mm:.0f} mm. Lay the animal in the middle of the belt.",
    "切割位置在 {axis} = {position_mm:.0f} 毫米，而刀具的行程为 {low_mm:.0f} 至 {high_mm:.0f} "
    "毫米。请将物料放在输送带中间。",
)
LIES_TAIL_FIRST = ReasonCode(
    "lies_tail_first",
    543,
    "The animal lies tail first, and this knife takes it head first. Turn it round.",
    "物料尾部朝前，而此刀具要求头部朝前。请将其调头。",
)
LIES_HEAD_FIRST = ReasonCode(
    "lies_head_first",
    544,
    "The animal lies head first, and this knife takes it tail first. Turn it round.",
    "物料头部朝前，而此刀具要求尾部朝前。请将其调头。",
)
CLOUD_HAS_NO_ORIGIN = ReasonCode(
    "cloud_has_no_origin",
    545,
    "A point cloud does not say where its scan began, so the cut cannot be placed. Export height "
    "maps, or set knife.cloud_origin_mm.",
    "点云没有标明扫描起点，无法确定切割位置。请导出高度图，或设置 knife.cloud_origin_mm。",
)
TAIL_CUT_MISSING = ReasonCode(
    "tail_cut_missing",
    546,
    "The tail's root was not seen clearly, or the tail lies too slanted to cut. Lay the animal "
    "straight.",
    "未能看清尾柄，或尾部过于倾斜而无法切割。请将物料摆直。",
)
