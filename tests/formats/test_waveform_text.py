import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from catchline.core.errors import InputError
from catchline.formats.waveforms import read_waveform, write_waveform

RNG = np.random.default_rng(0)
VOLTS = RNG.normal(0, 1, (400, 2)).round(4)
COUNTS = RNG.integers(500, 524, (400, 2))


def lines(pattern, samples=VOLTS):
    """One line a sample, from its index `n`, its time `s` at 1300 Hz, and channels `a` and `b`."""
    return "".join(
        pattern.format(n=n, s=n / 1300, us=n * 10**6 // 1300, a=a, b=b, odd=n % 2) + "\n"
        for n, (a, b) in enumerate(samples.tolist())
    )


def european(text):
    return text.replace(".", ",")


CLEAN = "a,b\n" + lines("{a},{b}")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "行程.TXT").write_bytes(text.encode(encoding))
        return read_waveform(tmp_path / "行程.TXT")

    return read


NAMED = {
    "clean": CLEAN,
    "semicolons": european("a;b\n" + lines("{a};{b}")),
    "tabs": european("a\tb\n" + lines("{a}\t{b}")),
    "spaces": "# a b\n" + lines("  {a:9}  {b:9}"),
    "spaces and decimal commas": european("a b\n" + lines("{a} {b}")),
    "quoted decimal commas": european('"a","b"\n' + lines('"{a}","{b}"')),
    "padded": "a, b\n" + lines("{a}, {b}"),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "title and footer": "Run 3, 2 channels\n2027-01-02\n\n" + CLEAN + "\nDone: 400 samples\n",
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "pandas index": ",a,b\n" + lines("{n},{a},{b}"),
    "counter, trigger, comment": "Sample,a,Trigger,b,Comment\n" + lines("{n},{a},{odd},{b},fine"),
    "a rare comment": "a,b,remark\n" + lines("{a},{b},").replace(",\n", ",bump\n", 1),
    "labels": "Whisker v2.1 ready\n" + lines("a:{a} b:{b}"),
    "labels with commas": lines("a = {a}, b = {b}"),
    "JSON": lines('{{"a": {a}, "b": {b}}}'),
    "printed bytes": lines("b'a:{a}\\tb:{b}\\r\\n'"),
    "printed tuples": "a,b\n" + lines("({a}, {b})"),
    "one label a line": lines(">a:{a}\n>b:{b}"),
}


@pytest.mark.parametrize("name", NAMED)
def test_variants_read_as_the_clean_file(read, name):
    waveform = read(NAMED[name])
    assert_array_equal(waveform.samples, VOLTS)
    assert (waveform.channel_names, waveform.rate_hz) == (("a", "b"), None)


@pytest.mark.parametrize(
    "text",
    [
        lines("{a},{b}"),
        "Starting\n" + lines("{a},{b}"),
        "Date,2027-01-02\n" + lines("{a},{b}"),
        "0,1\n" + lines("{a},{b}"),
        ",0,1\n" + lines("{n},{a},{b}"),
        lines("{n},{a},{b}"),
        "\n".join(",".join(map(str, channel)) for channel in VOLTS.T),
    ],
    ids=["bare", "banner", "dated", "numbered", "numbered with index", "index", "a channel a line"],
)
def test_no_header(read, text):
    waveform = read(text)
    assert_array_equal(waveform.samples, VOLTS)
    assert (waveform.channel_names, waveform.rate_hz) == ((), None)


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *(("时间(微秒),通道1,通道2", name) for name in ("gbk", "utf-16", "utf-8-sig", "utf-8")),
        ("t (µs),T (°C),Länge", "cp1252"),
    ],
)
def test_encodings(read, header, encoding):
    waveform = read(header + "\n" + lines("{us},{a},{b}"), encoding)
    assert_array_equal(waveform.samples, VOLTS)
    assert (waveform.channel_names, waveform.rate_hz) == (tuple(header.split(",")[1:]), 1300)


TIMED = {
    "seconds": "Time (s),a,b\n" + lines("{s:.6f},{a},{b}"),
    "coarse seconds": "time_s,a,b\n" + lines("{s:.3f},{a},{b}"),
    "no unit": "t,a,b\n" + lines("{s:.6f},{a},{b}"),
    "no header": lines("{s:.6f},{a},{b}"),
    "last": "a,b,micros\n" + lines("{a},{b},{us}"),
    "units below": "Time,a,b\nus,V,V\n" + lines("{us},{a},{b}"),
    "spaces": "Time (us) a b\n" + lines("{us} {a} {b}"),
    "dates": "when,a,b\n" + lines("2027-01-02 23:59:0{s:.6f},{a},{b}"),
    "labelled": lines("t_us:{us} a:{a} b:{b}"),
    "serial monitor": "10:15:00.000 -> Ready\n" + lines("10:15:0{s:.3f} -> {a}\t{b}"),
    "LabVIEW graph": "Time - Plot 0,a,Time - Plot 1,b\n" + lines("{s:.6f},{a},{s:.6f},{b}"),
    "rate column": "a,b,rate_hz\n" + lines("{a},{b},1300"),
    "stated": "Baud rate: 115200\nSample rate: 1.3 kHz\n" + CLEAN,
}


@pytest.mark.parametrize("name", TIMED)
def test_time_gives_the_rate_and_no_channel(read, name):
    waveform = read(TIMED[name])
    assert_array_equal(waveform.samples, VOLTS)
    assert waveform.rate_hz == 1300


def test_time_in_an_unknown_unit_gives_no_rate(read):
    waveform = read("time,a,b\n" + lines("{us},{a},{b}"))
    assert_array_equal(waveform.samples, VOLTS)
    assert waveform.rate_hz is None
    assert "unit is unknown" in waveform.rate_doubt


@pytest.mark.parametrize(
    "text",
    [
        "12\n" + lines("{a},{b}", COUNTS) + "51",
        "2,511\n" + lines("{a},{b}", COUNTS) + "512,5",
        "e-05,511\n" + lines("{a},{b}", COUNTS) + "512,5e",
        ",511\n" + lines("{a},{b}", COUNTS) + "512,",
        "a,b\n" + lines("{a},{b}", COUNTS) + "512,\n",
        "\xff\x81\x00boot\n" + lines("{a},{b}", COUNTS),
        "2 B:511\n" + lines("A:{a} B:{b}", COUNTS) + "A:512 B:5",
        "B:511\n" + lines("A:{a}\nB:{b}", COUNTS) + "A:51",
    ],
    ids=[
        "cells",
        "digits",
        "exponents",
        "empty cells",
        "header",
        "boot noise",
        "labels",
        "one label a line",
    ],
)
def test_half_first_and_last_lines_are_left_out(read, text):
    assert_array_equal(read(text, "latin-1").samples, COUNTS)


def test_a_counter_that_wraps_is_no_channel(read):
    text = "".join(f"{n % 256},{a},{b}\n" for n, (a, b) in enumerate(COUNTS))
    assert_array_equal(read(text).samples, COUNTS)


def test_one_column_of_decimal_commas(read):
    for title in ("", "Run 3, line 2\n"):
        assert_array_equal(read(title + european(lines("{a}"))).samples, VOLTS[:, :1])


@pytest.mark.parametrize("line", ["0.5,0.4x1", "x0.5,0.4", "1,2,3", "nan,1", "1,inf", "1,#DIV/0!"])
@pytest.mark.parametrize("place", ["a,b\n{line}\n{rows}", "{line}\n{rows}", "{rows}{line}\n"])
def test_a_damaged_first_or_last_line_is_not_taken_for_half_a_line(read, place, line):
    with pytest.raises(InputError, match=r"Line \d+ is|has no number at sample"):
        read(place.format(line=line, rows=lines("{a},{b}")))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "0.5\n" + lines("{a},{b}"), "Line 402 is '0.5'"),
        (CLEAN + "0.5,0.4x1\n" + lines("{a},{b}"), "Line 402"),
        (CLEAN + "0.5,\n" + lines("{a},{b}"), "Channel b has no number at sample 401"),
        (CLEAN + "nan,1\n" + lines("{a},{b}"), "Channel a has no number"),
        (CLEAN + "1,2,3\n" * 20, "Line 40"),
        (lines("A:{a} B:{b}") + "A:1\n" + lines("A:{a} B:{b}"), "Line 402 has A where B is due"),
        ("zeit,a,b\n" + lines("{s},{a},{b}"), "'zeit' rises steadily, so it may be time"),
        (lines("{a},{b},{odd}"), "Column 3 .* may be a trigger"),
        ("time,a\n" + lines("{s},{a}") * 2, "runs backwards at sample 401"),
        ("time,a\n" + lines("{s:.4f},{a}") + lines("1{s:.4f},{a}"), "samples were lost"),
        (lines("{a},{odd}", COUNTS), "two numbers, or one with a decimal comma"),
        ("a\tb\n" + lines("{a}\t{b}", COUNTS) + "500\t1.023\n" * 2, "thousands or decimals"),
        ("time\n" + lines("{s}"), "no channel"),
        ("a,b\n", "no numbers"),
        (lines("({a})", COUNTS), "Save plain numbers"),
        ("a,b\n" + lines("{a},nan"), "Channel b has no number"),
        ("a,b\n" + lines("{a} mV,{b}"), "Column 1 holds '.* mV'"),
        ("a,b\nabout 5,1\n" + lines("{a},{b}"), "Line 2 is"),
        ("a,b\n" + lines('"1,{a}","2,{b}"', COUNTS), "thousands or decimals"),
    ],
    ids=range(19),
)
def test_damage_and_doubt_name_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(arrays(float, st.tuples(st.integers(3, 15), st.integers(1, 3)), elements=st.floats(-9, 9)))
def test_a_written_stroke_reads_back(tmp_path_factory, samples):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    names = ("left", "right, low", "通道")[: samples.shape[1]]
    write_waveform(path, samples, names)
    assert_array_equal(read_waveform(path).samples, samples)
    assert read_waveform(path).channel_names == names


def test_real_serial_logs(shared):
    def both(name):
        path = shared / "formats/serial" / name
        return read_waveform(path).samples.T.tolist(), path.read_text()

    channels, text = both("whisker2_data.txt")
    assert channels == [[float(part.split()[0]) for part in text.split("Pin17:")[1:]]]
    channels, text = both("whisker_datalog_pin16.txt")
    assert channels == [[float(cell) for cell in text.split(",")]]
    channels, text = both("whisker_oven_grate.txt")
    assert channels == [[float(line) for line in text.splitlines()[1:]]]


def test_a_units_row_of_dashes_is_no_sample(tmp_path):
    path = tmp_path / "stroke.csv"
    path.write_text("a,b\n-,-\n512,498\n500,503\n507,490\n")
    assert read_waveform(path).samples.tolist() == [[512, 498], [500, 503], [507, 490]]
