"""`catchline demo`."""

import argparse
import math
from pathlib import Path

from catchline.cli import arguments as shared
from catchline.cli import terminal
from catchline.core.errors import InputError


def add_parser(subparsers: shared.Subparsers) -> None:
    parser = shared.add_command(
        subparsers,
        "demo",
        "run every station live, with simulated devices and a simulated PLC",
        ("", "--dir trial --seconds 60", "--plc opcua"),
        run,
    )
    parser.add_argument(
        "--dir", type=Path, default=Path("catchline-demo"), help="catchline-demo unless given"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=math.inf,
        metavar="N",
        help="stop this long after every lane has had a piece",
    )
    parser.add_argument(
        "--port", type=int, default=8080, metavar="N", help="the page's; 8080 unless given"
    )
    parser.add_argument(
        "--plc-port", type=int, default=5020, metavar="N", help="the link's; 5020 unless given"
    )
    parser.add_argument(
        "--plc", choices=("modbus", "opcua", "s7"), default="modbus", help="modbus unless given"
    )


def run(arguments: argparse.Namespace) -> int:
    from catchline.cli.line.serving import Config, serve, stop_requests
    from catchline.line.simulation.belt import can_simulate
    from catchline.line.simulation.demo import demo_tables
    from catchline.line.simulation.links import demo_transport
    from catchline.line.simulation.plant import Plant
    from catchline.stations import STATIONS
    from catchline.web.config import WebConfig

    ports = {arguments.port, arguments.plc_port}
    if len(ports) < 2 or not all(1 <= port <= 65535 for port in ports):
        raise InputError("--port and --plc-port should be two different ports, from 1 to 65535.")
    if not arguments.seconds >= 0:
        raise InputError(f"--seconds should be 0 or more, but is {arguments.seconds:g}.")
    stations = {name: each for name, each in STATIONS.usable().items() if can_simulate(each)}
    with stop_requests() as stopping:
        plc = demo_transport(arguments.plc, arguments.plc_port)
        tables = demo_tables(arguments.dir, plc, stations)
        config = Config(**tables, web=WebConfig(port=arguments.port))
        terminal.notice("Every animal, device and model here is simulated. Ctrl-C stops the demo.")
        return serve(config, stations, stopping, Plant(config, stations), arguments.seconds)
