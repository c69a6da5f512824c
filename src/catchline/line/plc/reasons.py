"""Why an `ok` verdict could not be given to the PLC."""

from catchline.core.reasons import ReasonCode

NOTHING_TO_SORT_BY = ReasonCode(
    "plc_nothing_to_sort_by",
    590,
    "The verdict has no {name} to sort by. Give the lane the inputs that it needs, or another "
    "sort_by.",
    "判定结果中没有用于分选的 {name}。请为该通道配置所需的输入，或更换 sort_by。",
)
NO_CODE = ReasonCode(
    "plc_no_code",
    591,
    "The {name} '{word}' has no code. Add it to the lane's codes.",
    "{name} 的取值“{word}”没有对应的代码。请把它加入该通道的 codes。",
)
NOT_A_NUMBER = ReasonCode(
    "plc_not_a_number",
    592,
    "{name} is '{value}', and the PLC needs a number. Give its words codes in the station.",
    "{name} 是“{value}”，而 PLC 需要数字。请在工位中为它的取值指定代码。",
)
VALUE_TOO_LARGE = ReasonCode(
    "plc_value_too_large",
    593,
    "{name} is {value:g}, and its register holds up to {limit:g}. Check the calibration.",
    "{name} 是 {value:g}，而其寄存器最大只能存 {limit:g}。请检查标定。",
)
CUT_POINT_COUNT = ReasonCode(
    "plc_cut_point_count",
    594,
    "A cut needs 2 to {most} points, and has {count}.",
    "切割路径需要 2 到 {most} 个点，实际有 {count} 个。",
)
RESULT_EXPIRED = ReasonCode(
    "plc_result_expired",
    595,
    "The PLC had not taken the result by its deadline. Check that it acknowledges each result.",
    "到截止时间 PLC 仍未取走结果。请确认 PLC 对每个结果都作了应答。",
)
CODED_FOR_RECHECK = ReasonCode(
    "plc_coded_for_recheck",
    596,
    "The lane's codes send the {name} '{word}' to recheck.",
    "该通道的 codes 规定：{name} 为“{word}”时送去复检。",
)
