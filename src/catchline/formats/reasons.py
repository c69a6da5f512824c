"""Every reason for which a file or a sheet's row is refused. `core.columns` has those of a cell."""

from typing import Any

from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode


class FileReasonCode(ReasonCode):
    """A reason that begins with the file's name, which `reading` fills in."""

    def __init__(self, code: str, number: int, english: str, chinese: str) -> None:
        super().__init__(code, number, "{file}: " + english, "{file}：" + chinese)

    def error(self, **values: Any) -> InputError:
        """A list or a shape becomes text with commas."""
        for name, value in values.items():
            if isinstance(value, list | tuple):
                values[name] = ", ".join(map(str, value))
        return InputError(self(file="input", **values))


def _too_many(code: str, number: int, english: str, chinese: str) -> FileReasonCode:
    return FileReasonCode(
        code,
        number,
        "With {count:,} or more, it is past the limit of {most:,} " + english,
        "数量至少为 {count:,}，上限为 {most:,} " + chinese,
    )


# Any file
FILE_MISSING = FileReasonCode(
    "file_missing",
    100,
    "It does not exist. Check its name and folder.",
    "文件不存在。请检查文件名和文件夹。",
)
FILE_LOCKED = FileReasonCode(
    "file_locked",
    101,
    "It is locked. Close it elsewhere, or allow reading.",
    "文件被锁定。请在其他程序中关闭它，或授予读取权限。",
)
FILE_IS_FOLDER = FileReasonCode(
    "file_is_folder",
    102,
    "It is a folder or a device. Name a file.",
    "这是文件夹或设备。请指定一个文件。",
)
FILE_EMPTY = FileReasonCode(
    "file_empty", 103, "The file is empty. Save it again.", "文件为空。请重新保存。"
)
FILE_CUT_SHORT = FileReasonCode(
    "file_cut_short",
    104,
    "It is cut short. Wait until it is written, or save it again.",
    "文件不完整。请等待写入完成，或重新保存。",
)
FILE_NOT_READ = FileReasonCode(
    "file_not_read",
    105,
    "It cannot be read as {format}. It may be cut short, have a password, or be a form of "
    "{format} that is not read here. Save it again, or in another format.",
    "无法按 {format} 格式读取。文件可能不完整、设有密码，或是不支持的 {format} 变体。请重新保存，"
    "或改用其他格式。",
)
FILE_NOT_TEXT = FileReasonCode(
    "file_not_text",
    106,
    "It is not plain text, or is UTF-16 without a byte-order mark, and its name ends in no other "
    "format that is read here. Correct its suffix, or save it as UTF-8 CSV.",
    "它不是纯文本（或是没有字节顺序标记的 UTF-16），扩展名也不属于其他支持的格式。请更正扩展名，"
    "或另存为 UTF-8 CSV。",
)
ARRAY_NOT_NUMBERS = FileReasonCode(
    "array_not_numbers",
    107,
    "It holds {dtype}, not real numbers in rows of one length. Give a numeric array.",
    "其内容为 {dtype}，不是各行等长的实数。请提供数值数组。",
)

# Limits
TOO_MANY_BYTES = _too_many(
    "too_many_bytes",
    120,
    "bytes. Save one animal a file, use a binary format, or split a sheet.",
    "字节。请每个文件只存一只（条），改用二进制格式，或拆分表格。",
)
TOO_MANY_UNPACKED_BYTES = _too_many(
    "too_many_unpacked_bytes",
    121,
    "bytes once unpacked. Save only what is needed.",
    "字节（解压后）。请只保存需要的内容。",
)
TOO_MANY_LINES = _too_many(
    "too_many_lines",
    122,
    "lines. Save one animal a file, use a binary format, or split a sheet.",
    "行。请每个文件只存一只（条），改用二进制格式，或拆分表格。",
)
TOO_MANY_CELLS = _too_many(
    "too_many_cells",
    123,
    "cells. Delete stray cells and unused columns, or split it.",
    "个单元格。请删除多余的单元格和不用的列，或拆分文件。",
)
TOO_MANY_CHARACTERS = _too_many(
    "too_many_characters",
    124,
    "characters in one line. Save one sample a line.",
    "个字符（单行）。请每行保存一个采样点。",
)
TOO_MANY_OTHER_LINES = _too_many(
    "too_many_other_lines",
    125,
    "lines above or below its table. Save only the table.",
    "行（数据表之外）。请只保存数据表。",
)
TOO_MANY_ROWS = _too_many("too_many_rows", 126, "rows. Split the sheet.", "行数据。请拆分表格。")
TOO_MANY_COLUMNS = _too_many(
    "too_many_columns", 127, "columns. Save one animal a row.", "列。请每行保存一只（条）。"
)
TOO_MANY_SAMPLES = _too_many(
    "too_many_samples",
    128,
    "samples over all channels. Save one stroke a file.",
    "个采样点（所有通道合计）。请每个文件只存一次触碰信号。",
)
TOO_MANY_CHANNELS = _too_many(
    "too_many_channels",
    129,
    "channels. Keep only the sensor's channels.",
    "个通道。请只保留传感器的通道。",
)
TOO_MANY_PIXELS = _too_many(
    "too_many_pixels", 130, "pixels. Save it at a lower resolution.", "像素。请以较低的分辨率保存。"
)
TOO_MANY_POINTS = _too_many(
    "too_many_points",
    131,
    "points. Crop the scan to one animal, or thin it.",
    "个点。请将扫描裁剪到一条鱼，或降采样。",
)
TOO_MANY_TRIANGLES = _too_many(
    "too_many_triangles",
    132,
    "triangles. Crop the mesh to one animal, or thin it.",
    "个三角面。请将网格裁剪到一条鱼，或简化网格。",
)

# Tables of numbers
TABLE_MISSING = FileReasonCode(
    "table_missing",
    150,
    "It holds no numbers in a table; it has a line {text!r}. Check that it is the right file.",
    "文件中没有数值表；其中一行为 {text!r}。请确认文件是否正确。",
)
TABLE_ODD_LINE = FileReasonCode(
    "table_odd_line",
    151,
    "Line {line} is {text!r}, but the other lines hold {count} numbers each. Correct the line, or"
    " record again.",
    "第 {line} 行为 {text!r}，而其他行各有 {count} 个数。请更正该行，或重新采集。",
)
TABLE_ODD_CELL = FileReasonCode(
    "table_odd_cell",
    152,
    "Column {column} holds {text!r}. Save plain numbers, with any unit in the header.",
    "第 {column} 列含有 {text!r}。请只保存数值，单位写在表头中。",
)
TABLE_THOUSANDS = FileReasonCode(
    "table_thousands",
    153,
    "The mark in {text} may set off thousands or decimals. Save the numbers with a decimal point,"
    " and without thousands separators.",
    "{text} 中的符号可能是千位分隔符，也可能是小数点。请使用小数点保存，不要使用千位分隔符。",
)
TABLE_COMMA = FileReasonCode(
    "table_comma",
    154,
    "A line such as {text} may be two numbers, or one with a decimal comma. Add a header line "
    "that names each column.",
    "形如 {text} 的行可能是两个数，也可能是以逗号作小数点的一个数。请添加表头，为每列命名。",
)

# Strokes
RECORDING_EMPTY = FileReasonCode(
    "recording_empty",
    200,
    "It holds no channel with samples: only time, counters, settings or remarks. Record it again.",
    "文件中没有含采样点的通道，只有时间、计数、设置或备注。请重新采集。",
)
RECORDING_SHAPE = FileReasonCode(
    "recording_shape",
    201,
    "It has the shape ({shape}). Save one stroke: samples by channels.",
    "数组形状为 ({shape})。请保存一次触碰信号：采样点 × 通道。",
)
RECORDING_PARTS = FileReasonCode(
    "recording_parts",
    202,
    "It is not one stroke: it has several groups or segments: {names}. Save one stroke a file, in"
    " one group.",
    "它不是单次触碰信号：含有多个组或段 {names}。请每个文件只存一次信号，并放在同一组中。",
)
RECORDING_LENGTHS = FileReasonCode(
    "recording_lengths",
    203,
    "It is not one stroke: its signals {names} have {lengths} samples. Save only the stroke's "
    "channels, whole.",
    "它不是单次触碰信号：信号 {names} 的采样点数为 {lengths}。请只保存该信号的完整通道。",
)
RECORDING_RATES = FileReasonCode(
    "recording_rates",
    204,
    "Its channels were sampled every {shortest_s:g} s and every {longest_s:g} s. Save only "
    "channels of one rate.",
    "各通道的采样间隔不同：{shortest_s:g} 秒和 {longest_s:g} 秒。请只保存采样率相同的通道。",
)
RECORDING_GAP = FileReasonCode(
    "recording_gap",
    205,
    "Channel {column} has no number at sample {sample}, and {missing} of {count} samples are "
    "incomplete. Correct it, or record again.",
    "通道 {column} 的第 {sample} 个采样点没有数值，{count} 个采样点中有 {missing} 个不完整。"
    "请更正或重新采集。",
)
LABEL_OUT_OF_TURN = FileReasonCode(
    "label_out_of_turn",
    206,
    "Line {line} has {label} where {due} is due, so a sample was lost or the channels differ in "
    "rate. Record it again.",
    "第 {line} 行应为 {due}，实为 {label}，说明丢失了采样点或各通道采样率不同。请重新采集。",
)
LABEL_REPEATED = FileReasonCode(
    "label_repeated",
    207,
    "Line {line} has the label {label} more than once. Give each sensor its own label, and print "
    "one sample a line.",
    "第 {line} 行中标签 {label} 出现了多次。请为每个传感器使用不同的标签，每行输出一个采样点。",
)
COLUMN_MAY_BE_TIME = FileReasonCode(
    "column_may_be_time",
    208,
    "Column {column!r} rises steadily, so it may be time and not a channel. Name it time_s, "
    "time_ms or index in a header line, or delete it.",
    "列 {column!r} 持续递增，可能是时间而不是通道。"
    "请在表头中将其命名为 time_s、time_ms 或 index，或删除该列。",
)
COLUMN_MAY_BE_MARKER = FileReasonCode(
    "column_may_be_marker",
    209,
    "Column {column!r} holds only a few values, so it may be a trigger, or say which sensor a row"
    " is from. Name it trigger or channel in a header line.",
    "列 {column!r} 只有少数几个取值，可能是触发信号，也可能表示每行来自哪个传感器。"
    "请在表头中将其命名为 trigger 或 channel。",
)
TIME_RUNS_BACKWARDS = FileReasonCode(
    "time_runs_backwards",
    210,
    "Column {column!r} is time, but restarts or runs backwards at sample {sample}. Save one "
    "stroke a file, in order.",
    "列 {column!r} 是时间，但在第 {sample} 个采样点处重新开始或倒退。请每个文件只存一次触碰信号，"
    "并按时间排序。",
)
TIME_JUMPS = FileReasonCode(
    "time_jumps",
    211,
    "Column {column!r} is time, and jumps by {jump:g} at sample {sample}, so samples were lost. "
    "Record it again, one stroke a file.",
    "列 {column!r} 是时间，在第 {sample} 个采样点处跳变 {jump:g}，说明丢失了采样点。请重新采集，"
    "每个文件只存一次触碰信号。",
)
TIME_REPEATS = FileReasonCode(
    "time_repeats",
    212,
    "Column {column!r} gives each time {count} rows, which may be from several sensors. Save one "
    "column a sensor, or add a column named channel. If it is one sensor, remove this column and "
    "give rate_hz.",
    "列 {column!r} 的每个时间对应 {count} 行，可能来自多个传感器。"
    "请每个传感器保存一列，或添加名为 channel 的列。如果只有一个传感器，请删除此列并给出 rate_hz。",
)
ROWS_ALTERNATE = FileReasonCode(
    "rows_alternate",
    213,
    "Its rows alternate between two signals, which may be from two sensors. Save one column a "
    "sensor, or add a column named channel. If it is one sensor, save it as .npy or .wav.",
    "各行在两个信号之间交替，可能来自两个传感器。请每个传感器保存一列，或添加名为 channel 的列。"
    "如果只有一个传感器，请另存为 .npy 或 .wav。",
)

# Why a recording with times gives no rate
TIME_UNIT_UNKNOWN = ReasonCode(
    "time_unit_unknown",
    220,
    "Column {column!r} may be time, but its unit is unknown: name it time_s or time_ms.",
    "列 {column!r} 可能是时间，但单位未知：请将其命名为 time_s 或 time_ms。",
)
TIME_UNEVEN = ReasonCode(
    "time_uneven",
    221,
    "Column {column!r} is time, but too coarse, uneven or incomplete to give the rate.",
    "列 {column!r} 是时间，但过于粗略、不均匀或不完整，无法得出采样率。",
)
RATES_DISAGREE = ReasonCode(
    "rates_disagree",
    222,
    "The file states {stated_hz:g} Hz, but its times give {timed_hz:g} Hz.",
    "文件标明的采样率为 {stated_hz:g} Hz，但按其时间列算得 {timed_hz:g} Hz。",
)

# Photos
IMAGE_FORMAT = FileReasonCode(
    "image_format",
    240,
    "It is not a JPEG, PNG, BMP, TIFF, WebP or PGM/PPM image. Other formats, such as a phone's "
    "HEIC, are not read. Save it as JPEG or PNG.",
    "它不是 JPEG、PNG、BMP、TIFF、WebP 或 PGM/PPM 图像。不支持其他格式（如手机的 HEIC）。"
    "请另存为 JPEG 或 PNG。",
)
IMAGE_LEVELS = FileReasonCode(
    "image_levels",
    241,
    "Its pixels run from {darkest} to {brightest}. Save it with 8 or 16 bits.",
    "像素值范围为 {darkest} 至 {brightest}。请以 8 位或 16 位保存。",
)
IMAGE_PLANES = FileReasonCode(
    "image_planes",
    242,
    "It is a TIFF with 16-bit colours in separate planes, and uses few of those bits. Save it "
    "with interleaved colours, or as PNG.",
    "它是按颜色分平面存储的 16 位 TIFF，且只用了较少的位数。请以颜色交错方式保存，或另存为 PNG。",
)
IMAGE_SHAPE = FileReasonCode(
    "image_shape",
    243,
    "It has the shape ({shape}). Give a photo as height by width for grey, or height by width by 3 "
    "for RGB.",
    "数组形状为 ({shape})。灰度照片应为 高 × 宽，RGB 照片应为 高 × 宽 × 3。",
)

# Scans
SCAN_SHAPE = FileReasonCode(
    "scan_shape",
    260,
    "Its numbers have the shape ({shape}). Save a matrix with one profile a row, or one x, y, z "
    "point a row.",
    "数据形状为 ({shape})。请保存为每行一条轮廓的矩阵，或每行一个 x、y、z 点。",
)
SCAN_FIELDS = FileReasonCode(
    "scan_fields",
    261,
    "Its fields are {names}. Save x, y and z.",
    "其字段为 {names}。请保存 x、y 和 z。",
)
SCAN_UNITS = FileReasonCode(
    "scan_units",
    262,
    "The units of {names} are unknown. Give each axis mm or m.",
    "{names} 的单位未知。请为每个轴标明 mm 或 m。",
)
SCAN_RAW_COUNTS = FileReasonCode(
    "scan_raw_counts",
    263,
    "Its values are raw counts, and the file has no scale. Give z_scale_mm, the mm of one count: "
    "0.001, 0.002 or 0.005 for a scanCONTROL -25, -50 or -100.",
    "其数值是原始计数，文件中没有比例。请给出 z_scale_mm（每个计数对应的毫米数）："
    "scanCONTROL -25、-50、-100 分别为 0.001、0.002、0.005。",
)
SCAN_NO_POINTS = FileReasonCode(
    "scan_no_points",
    264,
    "It holds no measured point. Check the sensor's range and exposure.",
    "文件中没有有效的测量点。请检查传感器的量程和曝光。",
)
SCAN_IN_COLOUR = FileReasonCode(
    "scan_in_colour",
    265,
    "It is a colour picture, not a range image. Export 16-bit heights.",
    "它是彩色图片，不是深度图。请导出 16 位高度图。",
)
SCAN_NOT_ONE_SURFACE = FileReasonCode(
    "scan_not_one_surface",
    266,
    "This Gocator export holds {count} uniform surfaces. Export one frame in Surface mode with "
    "uniform spacing; Profile mode is not read.",
    "此 Gocator 导出文件含有 {count} 个均匀表面。"
    "请在 Surface（表面）模式下启用均匀间距并导出一帧；不支持 Profile（轮廓）模式。",
)
SCAN_UNEVEN = FileReasonCode(
    "scan_uneven",
    267,
    "Its {axis} positions are not evenly spaced. Export a uniform surface.",
    "其 {axis} 坐标间距不均匀。请导出均匀间距的表面。",
)
MESH_EXTENSION = FileReasonCode(
    "mesh_extension",
    268,
    "It needs the glTF extension {name}, which is not read here. Export it without compression, "
    "quantisation or instancing.",
    "它需要 glTF 扩展 {name}，此处不支持。请在导出时关闭压缩、量化和实例化。",
)
MESH_PART_MISSING = FileReasonCode(
    "mesh_part_missing",
    269,
    "Its points are in {name}, which is not beside it. Copy that file too, or export .glb.",
    "其点数据位于 {name}，但该文件不在同一文件夹中。请一并复制，或导出为 .glb。",
)

# A sheet's rows
ROW_TOO_WIDE = ReasonCode(
    "row_too_wide",
    300,
    "The row has {count} cells, but the header has {width}. Put quotes around any cell that holds"
    " {delimiter!r}.",
    "该行有 {count} 个单元格，而表头有 {width} 个。请为含有 {delimiter!r} 的单元格加上引号。",
)
ROW_IS_SUMMARY = ReasonCode(
    "row_is_summary",
    301,
    "The row seems to sum up the rows above it. Delete it, or fill in its empty cells if it is an"
    " animal.",
    "该行似乎是上方各行的汇总。请删除它；如果它是一只（条）样本，请补全空白单元格。",
)
PATHS_COLLIDE = ReasonCode(
    "paths_collide",
    302,
    "{typed} and {other} would both be {found}. Write file names relative to the sheet.",
    "{typed} 和 {other} 都会指向 {found}。请使用相对于表格的文件名。",
)
