"""The station's declaration. Its parts are `Lazy`, so that a command imports only what it uses."""

from catchline.plugin import Column, Lazy, Station

OYSTER = Station(
    name="oyster",
    summary="A photo gives an oyster's meat weight and size class.",
    inputs=(Column("photo", "file", "the photo from above, on a dark belt", ("照片",)),),
    settings=(Column("mm_per_px", "number", "the photo's scale", ("每像素毫米",)),),
    labels=(Column("meat_g", "number", "the meat's weight after opening", ("肉重",)),),
    decode=Lazy("catchline_oyster.io:decode"),
    encode=Lazy("catchline_oyster.io:encode"),
    preview=Lazy("catchline_oyster.io:preview"),
    simulator=Lazy("catchline_oyster.simulator:simulate"),
    features=Lazy("catchline_oyster.measure:features"),
    plc_mapping=Lazy("catchline_oyster.plc:PLC_MAPPING"),
    translations=Lazy("catchline_oyster.text:TRANSLATIONS"),
    main_label="meat_g",
    shown=("size", "meat_g", "length_mm"),
    watched=("length_mm", "belt_grey"),
    sensor_health=("belt_grey",),
    lot_keys=("size",),
    lot_measures=("meat_g",),
)
