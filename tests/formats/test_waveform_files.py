import lvmio
import matio
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.io.wavfile
from nptdms import ChannelObject, TdmsFile, TdmsWriter
from numpy.testing import assert_array_equal

from catchline.core.errors import InputError
from catchline.formats.sheets import write_table
from catchline.formats.waveforms import read_waveform

VOLTS = np.random.default_rng(0).normal(0, 1, (200, 2)).round(4)
A, B = VOLTS.T
TIME_S = np.arange(200) / 1300


def check(path, names, rate_hz, samples=VOLTS):
    waveform = read_waveform(path)
    assert_array_equal(waveform.samples, samples)
    assert (waveform.channel_names, waveform.rate_hz) == (names, rate_hz)


@pytest.mark.parametrize("array", [VOLTS, VOLTS.T, VOLTS[None], VOLTS.astype(">f8")])
def test_npy_either_way_round(tmp_path, array):
    np.save(tmp_path / "s.npy", array)
    check(tmp_path / "s.npy", (), None)


def test_npy_with_fields(tmp_path):
    np.save(tmp_path / "s.npy", np.rec.fromarrays([TIME_S, A, B], names="time,a,b"))
    check(tmp_path / "s.npy", ("a", "b"), 1300)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_npy_is_never_unpickled(tmp_path):
    np.save(tmp_path / "s.npy", np.array([Trap(tmp_path / "sprung")]))
    with pytest.raises(InputError, match="not real numbers"):
        read_waveform(tmp_path / "s.npy")
    assert not (tmp_path / "sprung").exists()


def test_a_workbook(tmp_path):
    write_table(tmp_path / "s.xlsx", ["Time (s)", "a", "b"], zip(TIME_S, A, B, strict=True))
    check(tmp_path / "s.xlsx", ("a", "b"), 1300)


def test_wav_gives_its_rate_and_rails(tmp_path):
    counts = (VOLTS * 1000).astype(np.int16)
    scipy.io.wavfile.write(tmp_path / "s.WAV", 1300, counts)
    check(tmp_path / "s.WAV", (), 1300, counts / 32768)
    assert read_waveform(tmp_path / "s.WAV").full_scale == (-1, 32767 / 32768)
    (tmp_path / "cut.wav").write_bytes((tmp_path / "s.WAV").read_bytes()[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_waveform(tmp_path / "cut.wav")


@pytest.mark.parametrize("version", ["v7", "v7.3"])
@pytest.mark.parametrize(
    ("variables", "names"),
    [
        ({"data": VOLTS, "Fs": np.array(1300.0), "gains": np.ones(2)}, ()),
        ({"data": VOLTS.T, "t": TIME_S}, ()),
        ({"a": A, "b": B, "time": TIME_S}, ("a", "b")),
        ({"run": {"a": A, "b": B, "sample_rate": np.array(1300.0)}}, ("a", "b")),
        ({"run": pd.DataFrame({"Time": TIME_S, "a": A, "b": B})}, ("a", "b")),
        ({"run": pd.DataFrame({"a": A, "b": B}, pd.to_timedelta(TIME_S, "s"))}, ("a", "b")),
    ],
    ids=["matrix", "rows", "vectors", "struct", "table", "timetable"],
)
@pytest.mark.filterwarnings("ignore")
def test_matlab(tmp_path, version, variables, names):
    matio.save_to_mat(str(tmp_path / "s.mat"), variables, version=version)
    check(tmp_path / "s.mat", names, 1300)


def test_matlab_signals_of_two_lengths_are_named(tmp_path):
    scipy.io.savemat(tmp_path / "s.mat", {"raw": A, "smooth": A[::2]})
    with pytest.raises(InputError, match="raw, smooth have 200, 100"):
        read_waveform(tmp_path / "s.mat")


def test_labview_rounds_its_step(tmp_path):
    head = "LabVIEW Measurement\t\nX_Columns\tNo\n***End_of_Header***\t\n\nChannels\t2\n"
    head += "Delta_X\t0.000769\t0.000769\n***End_of_Header***\t\nX_Value\ta\tb\tComment\n"
    (tmp_path / "s.lvm").write_text(head + "".join(f"\t{a}\t{b}\n" for a, b in VOLTS))
    check(tmp_path / "s.lvm", ("a", "b"), 1300)


def test_labview_without_timing_gives_no_rate(tmp_path):
    lvmio.write_lvm(tmp_path / "s.lvm", {"a": A.tolist(), "b": B.tolist()})
    check(tmp_path / "s.lvm", ("a", "b"), None)


def test_labview_time_may_restart_with_each_turn_of_its_loop(tmp_path):
    rows = (f"{n % 50 / 1300:.6f}\t{a}\t{b}\n" for n, (a, b) in enumerate(VOLTS))
    (tmp_path / "s.lvm").write_text("".join(rows))
    check(tmp_path / "s.lvm", (), 1300)


def test_labview_states_its_units(tmp_path):
    channels = [lvmio.Channel("a", A.tolist(), unit="Volts"), lvmio.Channel("b", B.tolist())]
    lvmio.write_lvm(tmp_path / "s.lvm", channels)
    assert read_waveform(tmp_path / "s.lvm").channel_units == ("V", "")
    with TdmsWriter(tmp_path / "s.tdms") as writer:
        writer.write_segment([ChannelObject("run", "a", A.copy(), {"unit_string": "mV"})])
    assert read_waveform(tmp_path / "s.tdms").channel_units == ("mV",)


def test_text_under_the_name_of_a_workbook(tmp_path):
    np.savetxt(tmp_path / "s.xls", VOLTS, "%.4f", "\t", header="a\tb", comments="")
    check(tmp_path / "s.xls", ("a", "b"), None)


def write_tdms(path, groups=("run",)):
    timing = {"wf_increment": 1 / 1300}
    with TdmsWriter(path) as writer:
        for half in (slice(100), slice(100, None)):
            named = [(group, *each) for group in groups for each in (("a", A), ("b", B))]
            writer.write_segment([ChannelObject(g, n, x[half].copy(), timing) for g, n, x in named])


def test_tdms_cut_anywhere_in_a_segment_is_refused(tmp_path):
    write_tdms(tmp_path / "s.tdms")
    check(tmp_path / "s.tdms", ("a", "b"), 1300)
    whole = (tmp_path / "s.tdms").read_bytes()
    second = whole.rindex(b"TDSm")
    for end in (second + 10, second + 40, len(whole) - 800, len(whole) - 1):
        (tmp_path / "cut.tdms").write_bytes(whole[:end])
        with pytest.raises(InputError, match="cut short"):
            read_waveform(tmp_path / "cut.tdms")


def test_tdms_runs_are_not_mixed(tmp_path):
    write_tdms(tmp_path / "s.tdms", ("first", "second"))
    with pytest.raises(InputError, match="several groups or segments: first, second"):
        read_waveform(tmp_path / "s.tdms")


@pytest.mark.parametrize(
    ("name", "cells", "first_name", "rate_hz"),
    [
        ("ladisk_long_single_header_multi_ch", (1, 2, 3), "F", 1024),
        ("ladisk_multi_time_column", (1, 3), "Voltage", 51200),
        ("ladisk_no_decimal_separator", (1, 3, 5), "ax", 4000),
        ("ladisk_short", (1, 2), "Excitation (Trigger)", 25600),
        ("ladisk_with_comments", (1, 2, 3), "Pressão ABS. (MPa)", None),
        ("ladisk_with_empty_fields", (1, 2, 7), "Dev0/Ai0", 1000),
        ("wild_headerless", (1, 2, 3, 4, 5), None, pytest.approx(80 / 1273, rel=0.005)),
    ],
)
def test_real_lvm(shared, name, cells, first_name, rate_hz):
    path = shared / f"formats/lvm/{name}.lvm"
    body = path.read_text("cp1252").rpartition("Comment\n")[2].replace(",", ".")
    rows = [line.split("\t") for line in body.splitlines() if line.strip()]
    waveform = read_waveform(path)
    assert waveform.samples.tolist() == [[float(row[at]) for at in cells] for row in rows]
    assert (next(iter(waveform.channel_names), None), waveform.rate_hz) == (first_name, rate_hz)


@pytest.mark.parametrize(("name", "rate_hz"), [("raw1", 50_000), ("big_endian", 1000)])
def test_real_tdms(shared, name, rate_hz):
    path = shared / f"formats/tdms/{name}.tdms"
    frame = TdmsFile.read(path).groups()[0].as_dataframe()
    check(path, tuple(frame.columns), rate_hz, frame.to_numpy())


def test_real_mat(shared):
    path = shared / "formats/mat/v5_biotac_steel_vase.mat"
    variables = {name: x for name, x in scipy.io.loadmat(path).items() if name[0] != "_"}
    waveform = read_waveform(path)
    assert_array_equal(waveform.samples, np.vstack(list(variables.values())).T)
    assert waveform.channel_names[41] == "F0pdc"


@pytest.mark.parametrize("name", ["matio_tables_v7", "matio_tables_v73", "matio_basic_v7"])
def test_real_workspaces_of_many_small_variables_are_no_stroke(shared, name):
    with pytest.raises(InputError, match="not one stroke"):
        read_waveform(shared / f"formats/mat/{name}.mat")
