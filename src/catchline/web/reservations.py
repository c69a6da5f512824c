"""Which piece each reviewer has on the screen, so that no two get the same one."""

import threading
import time

# The page renews a reservation well within this, for as long as it shows the piece.
HELD_S = 15.0


class Reservations:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, tuple[int, float]] = {}

    def take(self, reviewer: str, piece_id: int) -> bool:
        """Whether the piece was free. It replaces the reviewer's last one."""
        with self._lock:
            if is_free := piece_id not in self._of_others(reviewer):
                self._held[reviewer] = piece_id, time.monotonic() + HELD_S
            return is_free

    def of_others(self, reviewer: str) -> set[int]:
        with self._lock:
            return self._of_others(reviewer)

    def _of_others(self, reviewer: str) -> set[int]:
        now_s = time.monotonic()
        self._held = {who: held for who, held in self._held.items() if held[1] > now_s}
        return {piece_id for who, (piece_id, _) in self._held.items() if who != reviewer}
