import os
import time

import cv2
import numpy as np
import pytest

from catchline.devices import clock
from catchline.devices.base import DeviceError
from catchline.devices.folder import changes
from tests.devices.peers import opened, read_until


def jpeg(grey):
    noise = np.random.default_rng(0).integers(0, 9, (64, 64), np.uint8)
    return cv2.imencode(".jpg", noise + np.uint8(grey))[1].tobytes()


@pytest.mark.parametrize("network_share", [False, True])
def test_each_new_photo_arrives_once_and_every_file_stays(tmp_path, network_share):
    (tmp_path / "yesterday.jpg").write_bytes(jpeg(10))
    with opened(kind="photo-folder", folder=tmp_path, network_share=network_share) as folder:
        (tmp_path / "result.txt").write_text("pass")
        (tmp_path / "蟹.JPG.part").write_bytes(jpeg(100))
        (tmp_path / "蟹.JPG.part").rename(tmp_path / "蟹.JPG")
        (first,) = read_until(folder)
        (tmp_path / "蟹.JPG").chmod(0o600)
        assert not folder.read(0.4)
        (tmp_path / "蟹.JPG").write_bytes(jpeg(200))
        (second,) = read_until(folder)
    assert [first.image.mean(), second.image.mean()] == pytest.approx([104, 204], abs=1)
    assert {path.name for path in tmp_path.iterdir()} == {"yesterday.jpg", "result.txt", "蟹.JPG"}


def test_a_half_written_photo_waits_for_its_rest(tmp_path):
    data = jpeg(100)
    with opened(kind="photo-folder", folder=tmp_path, settle_s=0.02, stale_s=60) as folder:
        (tmp_path / "a.jpg").write_bytes(data[:800])
        assert not folder.read(0.3)
        with (tmp_path / "a.jpg").open("ab") as file:
            file.write(data[800:])
        assert read_until(folder)[0].image.shape == (64, 64)


@pytest.mark.parametrize("length", [0, 800])
def test_a_photo_that_is_never_finished_is_a_fault(tmp_path, length):
    with opened(kind="photo-folder", folder=tmp_path, settle_s=0.02, stale_s=0.3) as folder:
        (tmp_path / "a.jpg").write_bytes(jpeg(100)[:length])
        (frame,) = read_until(folder)
    assert frame.image is None
    assert "a.jpg" in frame.fault


@pytest.mark.parametrize("overwritten", [False, True])
def test_a_scan_waits_for_as_long_as_its_writer_has_it_open(tmp_path, overwritten):
    path = tmp_path / "scan.csv"
    if overwritten:
        path.write_text("old")
    settings = {"pattern": "*.CSV", "settle_s": 0.1, "stale_s": 60}
    with opened(kind="file-folder", folder=tmp_path, **settings) as folder:
        (tmp_path / "preview.png").write_text("other")
        with path.open("w", buffering=1) as file:
            file.write("1,2\n")
            assert not folder.read(0.3)
            path.read_text()  # As a virus scanner would.
            file.write("3,4\n")
            assert not folder.read(0.3)
        (scan,) = read_until(folder)
    assert (scan.path, scan.fault) == (path, None)


def test_an_old_file_moved_in_is_a_fault(tmp_path):
    (watched := tmp_path / "watched").mkdir()
    (old := tmp_path / "old.jpg").write_bytes(jpeg(100))
    os.utime(old, (time.time() - 3600,) * 2)
    with opened(kind="photo-folder", folder=watched) as folder:
        old.rename(watched / "old.jpg")
        (frame,) = read_until(folder)
    assert frame.image is None
    assert "s old" in frame.fault


def test_a_folder_that_goes_away_is_a_fault(tmp_path):
    (watched := tmp_path / "watched").mkdir()
    with opened(kind="file-folder", folder=watched) as folder:
        watched.rmdir()
        with pytest.raises(DeviceError, match="Create or mount"):
            read_until(folder)
        folder.close()
        watched.mkdir()
        folder.open()
        (watched / "scan.csv").write_text("1")
        assert read_until(folder)[0].path.name == "scan.csv"


def save(path, grey=100):
    """The times between which it was written."""
    before_s = clock.now_s() - 0.02  # File systems stamp with a coarse clock.
    path.write_bytes(jpeg(grey))
    return before_s, clock.now_s()


def test_a_photo_keeps_its_own_time_after_an_old_one_is_moved_out(tmp_path):
    (watched := tmp_path / "watched").mkdir()
    save(watched / "0016.jpg")
    with opened(kind="photo-folder", folder=watched) as folder:
        (watched / "0016.jpg").rename(tmp_path / "0016.jpg")
        before_s, after_s = save(watched / "0017.jpg")
        (frame,) = read_until(folder)
    assert before_s <= frame.time_s <= after_s + 0.001
    assert frame.number == 17


def test_a_large_share_that_is_listed_late_gives_each_photo_its_own_time(tmp_path, monkeypatch):
    for number in range(3000):
        (tmp_path / f"old{number}.jpg").touch()
    with opened(kind="photo-folder", folder=tmp_path, network_share=True) as folder:
        asked, status = [], changes.ShareChanges._status
        monkeypatch.setattr(
            changes.ShareChanges, "_status", lambda *call: asked.append(1) or status(*call)
        )
        spans = []
        for number in range(2):
            spans.append(save(tmp_path / f"{number}.jpg"))
            time.sleep(0.4)
        frames = read_until(folder, lambda got: len(got) == 2)
    for frame, (before_s, after_s) in zip(frames, spans, strict=True):
        assert frame.fault is None
        assert before_s <= frame.time_s <= after_s + 0.001
    assert len(asked) < 1000


def test_a_shares_clock_is_followed_and_a_jump_is_doubted(monkeypatch):
    monkeypatch.setattr(changes, "_wall_offset_s", lambda: 0.0)
    share = changes.ShareClock()
    # Its clock is 0.7 s behind. The second file is listed late, and then the clock is set.
    assert share.place(9.3, 9.96, 10.01) == pytest.approx((10.01, 0.07))
    assert share.place(11.3, 11.0, 13.0) == pytest.approx((12.01, 0.07))
    assert share.place(14.0, 13.96, 14.01)[1] > 0.6
    assert share.place(15.0, 14.96, 15.01) == pytest.approx((15.0, 0))


def test_a_slow_share_with_another_clock_gives_a_fault_and_no_wrong_time(tmp_path, monkeypatch):
    offset_s = changes._wall_offset_s() + 5
    monkeypatch.setattr(changes, "_wall_offset_s", lambda: offset_s)
    with opened(kind="photo-folder", folder=tmp_path, network_share=True) as folder:
        save(tmp_path / "a.jpg")
        time.sleep(0.4)
        (frame,) = read_until(folder)
    assert (frame.image, frame.fault.code) == (None, "folder_file_time_unknown")


def test_a_scan_that_grows_after_delivery_spoils_its_piece_and_later_ones_wait(tmp_path):
    with opened(kind="file-folder", folder=tmp_path, network_share=True, settle_s=0.1) as folder:
        readings = []
        for name in ("a.csv", "b.csv"):
            with (tmp_path / name).open("w", buffering=1) as file:
                file.write("1,2\n")
                readings += (
                    read_until(folder) + folder.read(0.6) if name == "a.csv" else folder.read(0.3)
                )
                file.write("3,4\n")
            readings += read_until(folder)
    half, grown, whole = readings
    assert (grown.fault.code, grown.time_s) == ("folder_file_grew", half.time_s)
    assert (whole.path.name, whole.fault) == ("b.csv", None)
