"""Why the page's server does not do something, or first asks a question."""

import logging
from typing import Any

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from catchline.core.errors import InputError
from catchline.core.reasons import ReasonCode
from catchline.web.reasons import translated

RECORD_UNUSABLE = ReasonCode(
    "page_record_unusable",
    630,
    "Cannot use the record: {error}. Check its disk.",
    "无法使用记录（{error}）。请检查其所在的磁盘。",
)
STATION_NOT_INSTALLED = ReasonCode(
    "page_station_not_installed",
    631,
    "The station {station} of {lane} is not installed. Install its plug-in.",
    "{lane} 的工位 {station} 未安装。请安装相应的插件。",
)
WORK_STOPPED = ReasonCode(
    "page_work_stopped",
    632,
    "The work stopped early. Check the free memory, and try again.",
    "任务中途停止。请检查可用内存后重试。",
)
WORK_FAILED = ReasonCode(
    "page_work_failed",
    633,
    "Internal fault ({error}). Report it with the log.",
    "内部故障（{error}）。请附上日志报告。",
)
NOT_IN_FORM = ReasonCode(
    "page_option_not_in_form",
    634,
    "The page cannot set {name} to {value!r}. Set it in the config.",
    "页面无法将 {name} 设为 {value!r}。请在配置文件中设置。",
)
LANE_OF_OTHER_STATION = ReasonCode(
    "page_lane_of_other_station",
    635,
    "{lane} does not inspect {station}. Choose other lanes.",
    "{lane} 检测的不是 {station}。请选择其他通道。",
)
MODEL_CHANGED = ReasonCode(
    "page_model_changed",
    636,
    "The model of {lane} has changed meanwhile. Look again.",
    "{lane} 的模型刚刚已被更改。请重新查看。",
)
LOT_TOO_LARGE = ReasonCode(
    "page_lot_too_large",
    637,
    "This lot has more than {most} pieces to label, the limit for one step. Run sorted batches as "
    "smaller lots.",
    "本批次待标注的产品超过 {most} 件，超出单次上限。请将分好类的产品分成较小的批次运行。",
)
NO_SUCH_LABEL = ReasonCode(
    "page_no_such_label",
    638,
    "{station} has no label {name!r}. Use: {names}.",
    "{station} 没有标注项 {name!r}。请使用：{names}。",
)
ALREADY_UNDONE = ReasonCode(
    "page_already_undone",
    639,
    "These labels have been undone already.",
    "这些标注已被撤销。",
)
BAD_PERIOD = ReasonCode(
    "page_bad_period",
    640,
    "A report ends after it begins, and covers at most {days} days. Choose other times.",
    "报表的结束时间应晚于开始时间，且最多 {days} 天。请重新选择时间。",
)
BOX_CHANGED = ReasonCode(
    "page_box_changed",
    641,
    "The box at chute {chute} has been changed meanwhile. Look again.",
    "{chute} 号滑道的箱子刚刚已被更换。请重新查看。",
)
_SHOWN_MISTAKES = 5
_log = logging.getLogger(__name__)


class ConfirmationError(Exception):
    """The change is done only if it is sent again with the answer to this `question`.

    The page words each question itself, in static/questions.js.
    """

    def __init__(self, question: str, **details: Any) -> None:
        self.body = {"question": question, **details}


async def refusal(_: Request, error: Exception) -> Response:
    """`error` is English. `reasons` are in both languages, and `mistakes` name their fields."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, ConfirmationError):
        return JSONResponse({"error": "Confirm this first.", **error.body}, 428)
    if isinstance(error, ValidationError):
        return JSONResponse(_mistakes(error), 400)
    if isinstance(error, InputError):
        return JSONResponse({"error": str(error), "reasons": translated(error.reasons)}, 400)
    _log.warning("The page cannot use the record: %s", error)
    reason = RECORD_UNUSABLE(error=str(error))
    return JSONResponse({"error": reason, "reasons": translated([reason])}, 503)


def _mistakes(error: ValidationError) -> dict[str, Any]:
    found, texts = [], []
    for mistake in error.errors()[:_SHOWN_MISTAKES]:
        context = mistake.get("ctx", {})
        cause = context.get("error")
        own = cause.reasons if isinstance(cause, InputError) else [cause and str(cause)]
        numbers = (value for value in context.values() if isinstance(value, int | float))
        found.append(
            {
                "path": mistake["loc"],
                "kind": mistake["type"],
                "limit": next(numbers, None),
                "reasons": translated(own),
            }
        )
        texts.append(f"{'.'.join(map(str, mistake['loc']))}: {mistake['msg'].rstrip('.')}.")
    return {"error": " ".join(texts), "mistakes": found}
