"""A driver and a transport as another package would write them, both on plain files."""

import json
import time
from contextlib import suppress

from catchline.plugin import ConfigPath, DriverConfig, PlcValues, Transport, Weighing, now_s


class NotepadScaleConfig(DriverConfig):
    driver = "notepad:NotepadScale"
    gives = Weighing

    path: ConfigPath


class NotepadScale:
    """Takes each weight that is left in a file."""

    def __init__(self, config):
        self._path = config.path

    def open(self):
        pass

    def read(self, timeout_s):
        time.sleep(0.01)
        if not self._path.exists():
            return []
        weight_g = float(self._path.read_text())
        self._path.unlink()
        return [Weighing(weight_g, now_s(), now_s())]

    def close(self):
        pass


class NotepadTransport(Transport):
    """A client that polls, as those of S7 and Logix do, with named values of any size."""

    folder: ConfigPath

    def describe(self):
        return f"Notes in {self.folder}"

    def serve(self, handshake, lanes):
        while True:
            for index, lane in enumerate(lanes):
                with suppress(FileNotFoundError):
                    said = json.loads((self.folder / f"{lane.name}.plc").read_text())
                    handshake.write(index, PlcValues(**said))
                values = handshake.read(index)
                shown = {"clock": values.clock, "ready": values.signals.ready}
                if result := values.result:
                    shown |= {"number": result.trigger.number, "outcome": result.outcome}
                    shown["values"] = result.answer and result.answer.values
                    shown["reason"] = result.reason_number
                leave(self.folder / f"{lane.name}.shown", shown)
            handshake.wait(0.01)


def leave(path, content):
    path.with_suffix(".draft").write_text(json.dumps(content))
    path.with_suffix(".draft").replace(path)


class Undeclared(DriverConfig):
    driver = "nowhere.at_all:Device"


class Unfinished(Transport):
    pass
