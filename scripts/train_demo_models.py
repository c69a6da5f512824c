"""Trains the demo's shipped models, on simulated animals: python -m scripts.train_demo_models."""

from catchline.line.config import plc_mapping_of
from catchline.line.simulation.demo import demo_lanes, demo_model
from catchline.stations import STATIONS


def main() -> None:
    built_in = {name: STATIONS[name] for name in ("shrimp", "crab", "fish")}
    for station in demo_lanes(built_in).values():
        demo_model(station).save(plc_mapping_of(station).demo.model)


if __name__ == "__main__":
    main()
