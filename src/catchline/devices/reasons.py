"""Every fault of a reading, and every error of a device, with its remedy."""

from catchline.core.reasons import ReasonCode

# Serial ports.
PORT_NOT_OPENED = ReasonCode(
    "serial_port_not_opened",
    400,
    "Cannot open {port} ({error}). Check the cable and the port's name, that no other program "
    "has it open, and that this user may use it.",
    "无法打开 {port}（{error}）。请检查线缆和端口名称，确认没有其他程序占用，且当前用户有权使用。",
)
PORT_LOST = ReasonCode(
    "serial_port_lost",
    401,
    "Lost {port} ({error}). Check its cable.",
    "{port} 连接中断（{error}）。请检查线缆。",
)
PORT_SILENT = ReasonCode(
    "serial_port_silent",
    402,
    "No data from {port} for {seconds:g} s. Check its power and cable.",
    "{port} 已有 {seconds:g} 秒没有数据。请检查电源和线缆。",
)
NO_FIRMWARE_FRAMES = ReasonCode(
    "serial_no_frames",
    403,
    "No frame of the tactile firmware from {port} for {seconds:g} s. It sent {sent}. Check the "
    "baud rate and the board's sketch.",
    "{port} 已有 {seconds:g} 秒没有触觉固件的数据帧，收到的是 {sent}。请检查波特率和开发板的程序。",
)
NO_TEXT_LINES = ReasonCode(
    "serial_no_lines",
    404,
    "No line of numbers from {port} for {seconds:g} s. It sent {sent}. Check the baud rate, and "
    "that columns names every number.",
    "{port} 已有 {seconds:g} 秒没有有效的数字行，收到的是 {sent}。请检查波特率，并确认 columns "
    "列出了每个数字。",
)
WRONG_RATE = ReasonCode(
    "serial_wrong_rate",
    405,
    "{port} sends {measured_hz:.0f} samples a second, but rate_hz is {rate_hz:g}. Sample on a "
    "timer, raise the baud rate, or correct rate_hz.",
    "{port} 每秒发送 {measured_hz:.0f} 个采样，但 rate_hz 是 {rate_hz:g}。请用定时器采样、"
    "提高波特率，或更正 rate_hz。",
)
NAME_CAN_SWAP = ReasonCode(
    "device_name_can_swap",
    406,
    "{name} may be another device after a restart, because several are plugged in. Name it "
    "{stable_name}, or by its link under by-id.",
    "插有多个同类设备，重启后 {name} 可能指向另一个。请改用 {stable_name}，或其 by-id 下的链接。",
)

# Scales.
NO_WEIGHTS = ReasonCode(
    "scale_no_weights",
    410,
    "No weight in g, kg, mg, lb or oz from {port} for {seconds:g} s. It sent {sent}. Check the "
    "baud rate, and that the scale is set to MT-SICS.",
    "{port} 已有 {seconds:g} 秒没有以 g、kg、mg、lb 或 oz 为单位的重量，收到的是 {sent}。"
    "请检查波特率，并确认秤已设为 MT-SICS。",
)
SCALE_UNREAD = ReasonCode(
    "scale_unread",
    411,
    "The scale on {port} went unread for {seconds:.1f} s, so its weights were dropped. Check the "
    "computer's load.",
    "{port} 上的秤有 {seconds:.1f} 秒未被读取，其间的重量已丢弃。请检查计算机负载。",
)
SCALE_NEVER_EMPTY = ReasonCode(
    "scale_never_empty",
    412,
    "The scale on {port} has not been empty for {seconds:.0f} s. Clear its platform and zero it.",
    "{port} 上的秤已有 {seconds:.0f} 秒没有回到空载。请清理秤台并置零。",
)
LOAD_INTERRUPTED = ReasonCode(
    "scale_load_interrupted",
    413,
    "The load left the platform for a moment. Leave more room between animals.",
    "载荷曾短暂离开秤台。请加大个体之间的间距。",
)
SCALE_OUT_OF_RANGE = ReasonCode(
    "scale_out_of_range",
    414,
    "The scale went out of its range. Check that the platform moves freely.",
    "秤超出了量程。请确认秤台活动自如。",
)
LOAD_CHANGED = ReasonCode(
    "scale_load_changed",
    415,
    "The load changed on the platform, as with two animals. Weigh each again.",
    "秤台上的载荷发生了变化，可能有两只。请逐只重新称量。",
)
TOO_FEW_WEIGHTS = ReasonCode(
    "scale_too_few_readings",
    416,
    "The scale gave only {count} readings of this animal. Raise its update rate, or slow the belt.",
    "秤对此个体只给出 {count} 个读数。请提高秤的刷新率，或降低带速。",
)
NO_PRINTED_WEIGHTS = ReasonCode(
    "indicator_no_weights",
    418,
    "No weight from {port} for {seconds:g} s. It sent {sent}. Check the baud rate. If its lines "
    "name no unit, set unit; if they hold several numbers, set pattern.",
    "{port} 已有 {seconds:g} 秒没有重量，收到的是 {sent}。请检查波特率。"
    "如果各行没有单位，请设置 unit；如果一行有多个数字，请设置 pattern。",
)
PRINTED_WEIGHT_REFUSED = ReasonCode(
    "indicator_weight_refused",
    419,
    "The indicator printed {sent}, which is not one steady weight above 0 with a known unit. Weigh "
    "the animal again, or set unit or pattern.",
    "称重仪表打印了 {sent}，这不是一个大于 0、单位明确的稳定重量。"
    "请重新称量，或设置 unit 或 pattern。",
)
WEIGHT_UNSTEADY = ReasonCode(
    "scale_unsteady",
    417,
    "The weight was too unsteady: {weight_g:.0f} g give or take {error_g:.0f} g. Weigh the animal "
    "again, or leave it on the platform for longer.",
    "重量太不稳定：{weight_g:.0f} g，误差 {error_g:.0f} g。请重新称量，或延长在秤台上的时间。",
)

# GenICam.
PRODUCER_NOT_LOADED = ReasonCode(
    "genicam_producer_not_loaded",
    420,
    "Cannot load {producer}. Set producer to the .cti file of the vendor's SDK.",
    "无法加载 {producer}。请把 producer 设为厂商 SDK 的 .cti 文件。",
)
GENICAM_NOT_FOUND = ReasonCode(
    "genicam_not_found",
    421,
    "{producer} has no device with the serial number {device} (it has: {found}). Check the "
    "device's power and cable.",
    "{producer} 中没有序列号为 {device} 的设备（现有：{found}）。请检查设备的电源和线缆。",
)
GENICAM_NOT_OPENED = ReasonCode(
    "genicam_not_opened",
    422,
    "Cannot open GenICam device {device} ({error}). Close any other program that is using it.",
    "无法打开 GenICam 设备 {device}（{error}）。请关闭正在使用它的其他程序。",
)
GENICAM_LOST = ReasonCode(
    "genicam_lost",
    423,
    "Lost GenICam device {device} ({error}). Check its power and cable.",
    "GenICam 设备 {device} 连接中断（{error}）。请检查电源和线缆。",
)
FEATURE_REFUSED = ReasonCode(
    "genicam_feature_refused",
    424,
    "GenICam device {device} refused the feature {feature} = {value} ({error}). Check the name, "
    "the value and the order of the features in the vendor's viewer.",
    "GenICam 设备 {device} 拒绝了参数 {feature} = {value}（{error}）。请在厂商的查看软件中核对"
    "参数的名称、取值和顺序。",
)
GENICAM_SILENT = ReasonCode(
    "genicam_silent",
    425,
    "GenICam device {device} sent nothing for {seconds:g} s. Check its cable and its trigger.",
    "GenICam 设备 {device} 已有 {seconds:g} 秒没有数据。请检查线缆和触发信号。",
)
NO_SUCH_STREAM = ReasonCode(
    "genicam_no_such_stream",
    426,
    "GenICam device {device} has {count} streams, and stream is {stream}. Count them from 0.",
    "GenICam 设备 {device} 有 {count} 个数据流，而 stream 是 {stream}。编号从 0 开始。",
)
FRAME_STALE = ReasonCode(
    "genicam_frame_stale",
    427,
    "A frame of GenICam device {device} waited up to {seconds:.1f} s, so it may show another "
    "animal. Check the computer's load.",
    "GenICam 设备 {device} 的一帧最多等待了 {seconds:.1f} 秒，拍到的可能是另一只。"
    "请检查计算机负载。",
)
WRONG_PIXEL_FORMAT = ReasonCode(
    "genicam_pixel_format",
    428,
    "GenICam device {device} sends {sent}. Set its PixelFormat to one of: {formats}.",
    "GenICam 设备 {device} 发送的是 {sent}。请把 PixelFormat 设为以下之一：{formats}。",
)
NOT_CONTINUOUS = ReasonCode(
    "genicam_not_continuous",
    429,
    "The AcquisitionMode of GenICam device {device} is {mode}, so it would stop. Set it to "
    "Continuous, and use TriggerMode for one frame a piece.",
    "GenICam 设备 {device} 的 AcquisitionMode 是 {mode}，采集会停止。请设为 Continuous，"
    "并用 TriggerMode 实现每件一帧。",
)
NO_HEIGHT_SCALE = ReasonCode(
    "profiler_no_scale",
    430,
    "GenICam device {device} does not state its heights as lengths. Enable its Range component "
    "with a calibrated Scan3dOutputMode, or give z_scale_mm.",
    "GenICam 设备 {device} 没有给出高度的长度单位。请启用 Range 分量并选择已标定的 "
    "Scan3dOutputMode，或填写 z_scale_mm。",
)
NO_HEIGHTS = ReasonCode(
    "profiler_no_heights",
    431,
    "GenICam device {device} sends {sent}, not heights. Enable its Range component, with a "
    "Coord3D pixel format.",
    "GenICam 设备 {device} 发送的是 {sent}，不是高度。请启用 Range 分量，并选择 Coord3D 像素格式。",
)
NO_SURFACE = ReasonCode(
    "profiler_no_surface",
    432,
    "GenICam device {device} sees no surface. Check its laser and exposure.",
    "GenICam 设备 {device} 没有测到任何表面。请检查激光和曝光。",
)
WRONG_POINT_COUNT = ReasonCode(
    "profiler_point_count",
    433,
    "GenICam device {device} would give {count} points a profile at a pitch of {pitch_mm:g} mm. "
    "Give a pitch_mm that makes 2 to {most}.",
    "点距为 {pitch_mm:g} mm 时，GenICam 设备 {device} 的每条轮廓有 {count} 个点。"
    "请调整 pitch_mm，使点数在 2 到 {most} 之间。",
)
NO_ENCODER_CHUNK = ReasonCode(
    "profiler_no_encoder",
    434,
    "GenICam device {device} gives no {chunk} for each profile. Set ChunkModeActive and enable "
    "the encoder's chunk in features, or remove encoder_chunk.",
    "GenICam 设备 {device} 没有为每条轮廓给出 {chunk}。请在 features 中设置 ChunkModeActive "
    "并启用编码器数据块，或删除 encoder_chunk。",
)
NO_X_SCALE = ReasonCode(
    "profiler_no_x_scale",
    435,
    "GenICam device {device} sends each point's x, but not as a length. Choose a calibrated "
    "Scan3dOutputMode, or a pixel format with heights only.",
    "GenICam 设备 {device} 发送了每个点的 x 坐标，但没有长度单位。请选择已标定的 "
    "Scan3dOutputMode，或只含高度的像素格式。",
)
NO_GOCATOR_STAMPS = ReasonCode(
    "profiler_no_stamps",
    436,
    "An image of the Gocator {device} has no stamps that fit it. Put the sensor in Surface mode, "
    "with surfaces no longer than the driver's image.",
    "Gocator {device} 的图像中没有与之相符的标记信息。请把传感器设为 Surface 模式，"
    "且表面长度不超过驱动的图像高度。",
)

# USB cameras.
CAMERA_NOT_OPENED = ReasonCode(
    "usb_camera_not_opened",
    440,
    "Cannot open the camera {device}. Check its cable, and that no other program is using it.",
    "无法打开相机 {device}。请检查线缆，并确认没有其他程序占用。",
)
CAMERA_STOPPED = ReasonCode(
    "usb_camera_stopped",
    441,
    "The camera {device} stopped. Check its cable.",
    "相机 {device} 已停止出图。请检查线缆。",
)
FRAME_DAMAGED = ReasonCode(
    "usb_frame_damaged",
    442,
    "The camera {device} sent a damaged frame. Check its cable.",
    "相机 {device} 发来了损坏的一帧。请检查线缆。",
)
WRONG_FRAME_SIZE = ReasonCode(
    "usb_wrong_size",
    443,
    "The camera {device} gives {width_px} x {height_px} pixels, not {wanted_width_px} x "
    "{wanted_height_px}. Set width_px and height_px to a size that it offers.",
    "相机 {device} 输出 {width_px} x {height_px} 像素，而不是 {wanted_width_px} x "
    "{wanted_height_px}。请把 width_px 和 height_px 设为相机支持的尺寸。",
)
CAMERA_SETTING_REFUSED = ReasonCode(
    "usb_setting_refused",
    444,
    "The camera {device} gives {key} = {actual}, not {wanted}. Choose a pixel_format, size and "
    "frame_rate_hz that it offers together.",
    "相机 {device} 的 {key} 是 {actual}，而不是 {wanted}。请选择相机同时支持的 pixel_format、"
    "尺寸和 frame_rate_hz。",
)

# FTP.
FTP_NOT_LISTENING = ReasonCode(
    "ftp_not_listening",
    450,
    "Cannot listen for FTP on {address}, port {port} ({error}). Give an address of this computer, "
    "and a free port above 1023 for each camera.",
    "无法在 {address} 的端口 {port} 上监听 FTP（{error}）。请填写本机地址，并为每台相机指定一个"
    "大于 1023 的空闲端口。",
)
UPLOAD_BROKEN = ReasonCode(
    "ftp_upload_broken",
    451,
    "The upload of {file} broke off, or passed {limit_mb} MB. Check the camera's network cable "
    "and image size.",
    "{file} 的上传中断，或超过了 {limit_mb} MB。请检查相机的网线和图像大小。",
)

# Watched folders.
FOLDER_UNREADABLE = ReasonCode(
    "folder_unreadable",
    460,
    "Cannot watch {folder} ({error}). Create or mount the folder, and let this user read it.",
    "无法监视 {folder}（{error}）。请创建或挂载该文件夹，并允许当前用户读取。",
)
FOLDER_IS_FILE = ReasonCode(
    "folder_is_file",
    461,
    "{folder} is a file. Name the folder to watch.",
    "{folder} 是一个文件。请填写要监视的文件夹。",
)
FOLDER_REPLACED = ReasonCode(
    "folder_replaced",
    462,
    "{folder} was replaced. Leave it in place.",
    "{folder} 被替换了。请不要移动或重建该文件夹。",
)
FILE_OLD = ReasonCode(
    "folder_file_old",
    463,
    "{file} was {seconds:.0f} s old when it arrived. Save only new files here, and check the "
    "clock of the computer that saves them.",
    "{file} 到达时已是 {seconds:.0f} 秒前的文件。请只在此保存新文件，并检查保存方计算机的时钟。",
)
FILE_UNFINISHED = ReasonCode(
    "folder_file_unfinished",
    464,
    "{file} was never finished. Check the program that saves it.",
    "{file} 一直没有写完。请检查保存它的程序。",
)
FILE_GREW = ReasonCode(
    "folder_file_grew",
    465,
    "{file} grew after it seemed finished, so files now wait {seconds:.1f} s. Have the exporter "
    "write a .tmp file and rename it, or raise settle_s.",
    "{file} 看似写完后又变大了，因此现在每个文件要等待 {seconds:.1f} 秒。请让导出程序先写 .tmp "
    "文件再改名，或加大 settle_s。",
)
FILE_TIME_UNKNOWN = ReasonCode(
    "folder_file_time_unknown",
    466,
    "The time of {file} is uncertain by {seconds:.1f} s, so it may be another animal's. Set both "
    "computers' clocks from one time server, and turn off the share's caching.",
    "{file} 的时间有 {seconds:.1f} 秒的不确定，可能属于另一只。请让两台计算机使用同一时间服务器，"
    "并关闭共享文件夹的缓存。",
)
