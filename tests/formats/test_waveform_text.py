from itertools import zip_longest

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
    "rate column in kHz": "a,b,rate (kHz)\n" + lines("{a},{b},1.3"),
    "stated": "Baud rate: 115200\nSample rate: 1.3 kHz\n" + CLEAN,
}


@pytest.mark.parametrize("name", TIMED)
def test_time_gives_the_rate_and_no_channel(read, name):
    waveform = read(TIMED[name])
    assert_array_equal(waveform.samples, VOLTS)
    assert waveform.rate_hz == 1300


@pytest.mark.parametrize(
    "setting",
    [
        "Sample Rate,1.300000E+03",
        "Sample Rate,1300,1300",
        '"SampleRate",1300.0,"Hz"',
        "Sample rate: 1.3 kS/s",
        "Sampling Rate = 1.30kSa/s",
        "# sample_rate_hz=1300 gain=2",
        "#Sample rate: 1300Hz",
        "Sample rate (kHz): 1,3",
        "Sample rate [kS/s],1.3",
        "Sample rate,1.3,kHz",
        "Sampling frequency: 1,300 Hz",
        "Sampling frequency: 1 300 Hz",
        "Sampling frequency: 1.300 kHz",
        "Scan rate: 1300 samples per second",
        "The sample rate is 1300 Hz",
        "fs=1.3k",
        "Fs: 1.3e3",
        "Sample rate:          1,300.0 Hz per channel",
        "Rate: 0.0013 MS/s",
        "Abtastrate: 1,3 kHz",
        "采样率：1.3千赫",
        "Sample Interval,CH1:7.692308E-04",
        "Sample period: 769 µs",
        "dt = 0.000769",
        "Sample Rate,1.0E+06\nSample Interval,7.692308e-04",
    ],
)
def test_a_stated_rate(read, setting):
    assert read(f"{setting}\n{CLEAN}").rate_hz == 1300


@pytest.mark.parametrize(
    "setting",
    [
        "Baud rate: 115200",
        "Sample rate: 1.3",
        "Sample rate: 1.300 Hz",
        "Sample rate: 78000 S/min",
        "Sample rate: 13 hectohertz",
        "Sample rate (per ms): 13",
        "Sample interval: 0.77",
        "Sample rate: 1e999",
    ],
)
def test_a_rate_in_doubt_is_none(read, setting):
    assert read(f"{setting}\n{CLEAN}").rate_hz is None


def test_a_stated_rate_must_agree_with_the_times(read):
    waveform = read("Sample rate: 2 kHz\n" + TIMED["seconds"])
    assert (waveform.rate_hz, waveform.rate_doubt.code) == (None, "rates_disagree")


def beside(settings, rows):
    pairs = zip_longest(settings, rows.splitlines(), fillvalue=",,")
    return "".join(f"{setting},{row},\n" for setting, row in pairs)


TIMES = lines("{s:.7e},{a},{b}")
SIDE = ["Record Length,400,Points", "Sample Interval,7.692308e-04,s", ",,", "Vertical Units,V,"]
OSCILLOSCOPES = {
    "Rigol": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-4.6e-01,7.692308e-04\n"
    + lines("{n},{a},{b},"),
    "Rigol, through Excel": "X,CH1,CH2,Start,Increment\nSequence,Volt,Volt,-0.46,7.69E-04\n"
    + lines("{n},{a},{b},,"),
    "Rigol, no time": "CH1(V),CH2(V),t0 =-4.6e-01, tInc = 7.692308e-04,\n" + lines("{a},{b},,"),
    "Rigol, old": "X,CH1,CH2,\nSecond,Volt,Volt,\n" + lines("{s:.7e},{a},{b},"),
    "Rigol, joined units": "Time(s),CH1V,CH2V\n" + TIMES,
    "Tektronix, side": beside(SIDE, TIMES),
    "Tektronix, side by side": "".join(
        one + other + "\n"
        for one, other in zip(
            *(beside(SIDE, lines(row)).splitlines() for row in ("{s:.7e},{a}", "{s:.7e},{b}")),
            strict=True,
        )
    ),
    "Tektronix, top": "Model,MSO2\nSample Interval,0.000769231\nRecord Length,400\n"
    "Vertical Units,V,V\nVertical Scale,0.2,0.2\nLabel,,\nTIME,CH1,CH2\n" + TIMES,
    "Siglent": "Record Length,Analog:400\nVertical Units,CH1:V,CH2:V,,\nSource,CH1,CH2\n"
    "Second,Value,Value\n" + TIMES,
    "Keysight": "x-axis,1,2\nsecond,Volt,Volt\n-7.692308E-04,,\n" + lines("{s:+.6E},{a:+},{b:+}"),
    "Keysight, labelled": "x-axis,A,B\nsecond,Volt,Volt\n-7.692308E-04,,\n" + TIMES,
    "LeCroy": "LECROYWR,1,Waveform\nSegments,1,SegmentSize,400\nSegment,TrigTime,Since\n"
    "#1,02-Jan-2027 10:15:00,0\nTime,Ampl (V),Ampl (V)\n" + TIMES,
    "Rohde & Schwarz": "in s,C1 in V,C2 in V\n" + TIMES,
    "Pico": european("Tijd;Kanaal A;Kanaal B\n(us);(V);(V)\n\n" + lines("{us};{a};{b}")),
    "Yokogawa": '"BlockSize",400,400\n"VUnit","V","V"\n"HResolution",7.692308E-04,7.692308E-04\n'
    '"HOffset",0.0,0.0\n\n' + lines(",{a},{b}"),
    "Owon": "Time interval :,769.2uS\n\nindex,CH1_Voltage(V),CH2_Voltage(V)\n"
    + lines("{n},{a},{b}"),
}


@pytest.mark.parametrize("name", OSCILLOSCOPES)
def test_oscilloscopes(read, name):
    waveform = read(OSCILLOSCOPES[name])
    assert_array_equal(waveform.samples, VOLTS)
    assert (waveform.rate_hz, waveform.channel_units) == (1300, ("V", "V"))


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("", "Left piezo raw: {a}, Right piezo raw: {b}", ("Left piezo raw", "Right piezo raw")),
        ("", "Piezo 1 value: {a}\nPiezo 2 value: {b}", ("Piezo 1 value", "Piezo 2 value")),
        ("", "Sensor #1 (mV) = {a} | Sensor #2 (mV) = {b}", ("Sensor #1 (mV)", "Sensor #2 (mV)")),
        ("", "adc[0]={a} adc[1]={b}", ("adc[0]", "adc[1]")),
        ("", "top: {a} mV\nbottom: {b} mV", ("top (mV)", "bottom (mV)")),
        ("", "Left: raw={a}\nRight: raw={b}", ("Left raw", "Right raw")),
        ("", "DATA: t_us={us} a={a} b={b}", ("a", "b")),
        ("", "[left] raw -> {a}\n[right] raw -> {b}", ("[left] raw", "[right] raw")),
        ("", "左 传感器：{a}\n右 传感器：{b}", ("左 传感器", "右 传感器")),
        ("", '{{"l": {{"raw": {a}}}, "r": {{"raw": {b}}}}}', ("l raw", "r raw")),
        ("", '{{"id":"l","v":{a}}}\n{{"id":"r","v":{b}}}', ("id l v", "id r v")),
        ("", "sensor=1 value={a}\nsensor=2 value={b}", ("sensor 1", "sensor 2")),
        ("", "left {a}\nright {b}", ("left", "right")),
        ("", "{s:.6f} A0: {a}\n{s:.6f} A1: {b}", ("A0", "A1")),
        ("time_s,channel,value\n", "{s:.6f},left,{a}\n{s:.6f},right,{b}", ("left", "right")),
        ("time_s,side,value\n", "{s:.6f},left,{a}\n{s:.6f},right,{b}", ("left", "right")),
        ("n,ch,value\n", "{n},0,{a}\n{n},1,{b}", ("ch 0", "ch 1")),
    ],
)
def test_two_sensors_are_never_woven_into_one(read, header, row, names):
    waveform = read(header + lines(row))
    assert_array_equal(waveform.samples, VOLTS)
    assert waveform.channel_names == names


SMOOTH = np.column_stack([np.sin(np.arange(400) / 5), np.cos(np.arange(400) / 7)]).round(4)


@pytest.mark.parametrize(
    "text",
    [
        "time_ms,v\n" + lines("{n},{a}\n{n},{b}"),
        "time_ms,v\n" + lines("{n},{a}\n{n},{b}\n{n},{a}", SMOOTH) + "400,0.1234\n",
        "time_ms,v\n" + lines("{n},{a}\n{n},{a}", SMOOTH),
        "time_ms,v\n" + lines("{n}.0,{a}\n{n}.5,{b}", SMOOTH),
        "v\n" + lines("{a}\n{b}", SMOOTH),
        "v\n" + lines("{a}\n{b}", COUNTS + np.array([0, 40])),
    ],
    ids=["one time", "three", "alike", "own times", "no time", "two levels"],
)
def test_sensors_in_turn_with_nothing_to_name_them_are_refused(read, text):
    with pytest.raises(InputError, match=r"may be from (several|two) sensors"):
        read(text)


@pytest.mark.parametrize(("setting", "signal"), [("", SMOOTH), ("Sample rate: 2 kHz\n", VOLTS)])
def test_one_sensor_under_a_coarse_clock_is_read(read, setting, signal):
    rows = "".join(f"{n // 2},{value}\n" for n, value in enumerate(signal[:, 0]))
    waveform = read(f"{setting}time_ms,v\n{rows}")
    assert_array_equal(waveform.samples, signal[:, :1])
    assert waveform.rate_hz == pytest.approx(2000, rel=0.005)


def test_one_sensor_below_the_other(read):
    waveform = read("t,variable,value (mV)\n" + lines("{s},a,{a}") + lines("{s},b,{b}"))
    assert_array_equal(waveform.samples, VOLTS)
    assert (waveform.rate_hz, waveform.channel_units) == (1300, ("mV", "mV"))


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


@pytest.mark.parametrize(
    ("start", "pattern"),
    [
        ("a,b\n,0.4\n", "{a},{b}"),
        ("0,\n", "{a},{b}"),
        ("0,,\n", "{a},{b},{a}"),
        ("time_s,a\n-0.000769,\n", "{s},{a}"),
    ],
)
def test_an_empty_cell_in_the_first_row_is_named(read, start, pattern):
    with pytest.raises(InputError, match="has no number at sample 1,"):
        read(start + lines(pattern))


@pytest.mark.parametrize(("header", "cell"), [("time_s", "{s}"), ("index", "{n}"), ("", "{n}")])
def test_a_first_row_that_lacks_only_its_time_or_number_is_kept(read, header, cell):
    text = f"{header},a,b\n" + lines(cell + ",{a},{b}").lstrip("0.")
    assert_array_equal(read(text).samples, VOLTS)
    assert read(text).rate_hz == (1300 if header == "time_s" else None)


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
        ("aika,a,b\n" + lines("{s},{a},{b}"), "'aika' rises steadily, so it may be time"),
        (lines("{a},{b},{odd}"), "Column 3 .* may be a trigger"),
        ("time,a\n" + lines("{s},{a}") * 2, "runs backwards at sample 401"),
        ("time,a\n" + lines("{s:.4f},{a}") + lines("1{s:.4f},{a}"), "samples were lost"),
        (lines("{a},{odd}", COUNTS), "two numbers, or one with a decimal comma"),
        ("a\tb\n" + lines("{a}\t{b}", COUNTS) + "500\t1.023\n" * 2, "thousands or decimals"),
        ("time\n" + lines("{s}"), "no channel"),
        ("a,b\n", "no numbers"),
        (lines("{s:.6f},{a},{b}", VOLTS[:50]) * 8, "Column 1 is time, but restarts"),
        ("aika,a\n" + lines("{us},{a}", VOLTS[:9]) * 40, "may be time"),
        ("fs=1300\nt,a\n" + lines("{s},{a}") * 2, "restarts"),
        (lines("raw: {a}, raw: {b}"), "label raw more than once"),
        (lines("{s:.6f},1,{a}\n{s:.6f},2,{b}"), "Column 2 .* which sensor"),
        ("time_s,v\n" + lines("{s:.6f},{a}\n{s:.6f},{b}"), "several sensors"),
        ("piezo,v\n" + lines("1,{a}") + lines("2,{b}"), "which sensor"),
        (lines("{s:.6f} s,left,{a}\n{s:.6f} s,right,{b}"), "Column 1 holds"),
        (lines("Piezo 1 {a}\nPiezo 2 {b}"), "which sensor"),
        (lines("left,{a}") + lines("right,{b}"), "which sensor"),
        (lines("left piezo {a}\nright {b}"), "Line . is"),
        ("sensor,v\n" + lines("l,{a}\nr,{b}") + "l,1\n" * 5, "l, r have 405, 400"),
        (lines("({a})", COUNTS), "Save plain numbers"),
        ("a,b\n" + lines("{a},nan"), "Channel b has no number"),
        ("a,b\n" + lines("{a} mV,{b}"), "Column 1 holds '.* mV'"),
        ("a,b\nabout 5,1\n" + lines("{a},{b}"), "Line 2 is"),
        ("a,b\n" + lines('"1,{a}","2,{b}"', COUNTS), "thousands or decimals"),
    ],
    ids=range(31),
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
