"""A lane that packs, on the fast clock. An animal weighs its serial number, in grams."""

from collections import defaultdict

import pytest

from catchline.cli.main import main
from catchline.core.errors import InputError
from catchline.line.plc.registers import At
from catchline.line.record import boxes
from tests.line.rig import ENCODER, TRAVEL_S, Rig, random_legs

OVERFLOW, TARGET_G = 9, 700


class Grader(Rig):
    """Keeps what really lies in each box, and changes a box a while after its lamp comes on."""

    def __init__(self, folder, target=None, chutes=(1, 2, 3), code=1, **lane):
        target = {"target_g": TARGET_G} if target is None else target
        product = {"name": "small", "code": code, "chutes": chutes, **target}
        packing = {"overflow_chute": OVERFLOW, "travel_s": TRAVEL_S, "product": [product]}
        super().__init__(folder, packing=packing, **lane)
        self.lying, self.shipped, self.change_s, self._lit_s = defaultdict(list), [], 1.0, {}

    def judge(self, animal):
        super().judge(animal)
        if animal.tracked.passes:
            self.lying[animal.tracked.result[At.CODE]].append(animal)

    def run(self, seconds):
        for _ in range(round(seconds / 0.05)):
            super().run(0.05)
            belt = self.belts[0]
            full = belt.inputs[At.BOX_FULL_LOW] if belt.inputs else 0
            for chute in (1, 2, 3):
                bit = 1 << (chute - 1)
                if not full & bit:
                    belt.box_ack &= ~bit
                    self._lit_s.pop(chute, None)
                    continue
                lit_s = self._lit_s.setdefault(chute, self.now_s)
                if self.now_s > lit_s + self.change_s and not belt.box_ack & bit:
                    belt.box_ack |= bit
                    self.shipped.append(self.lying.pop(chute, []))

    def recorded(self, state):
        db = self.reader.db
        rows = db.execute("SELECT number FROM boxes WHERE state = ? ORDER BY number", (state,))
        query = "SELECT piece_id FROM box_pieces WHERE box = ? AND taken IS NOT 0"
        return [{piece_id for (piece_id,) in db.execute(query, row)} for row in rows.fetchall()]


def ids(animals):
    return {animal.row["id"] for animal in animals}


def weight_g(animals):
    return sum(animal.serial for animal in animals)


def test_each_box_in_the_record_holds_what_fell_into_it(tmp_path):
    rig = Grader(tmp_path, legs=random_legs(3, 150), encoder=ENCODER)
    rig.run(150)
    assert not any(rig.settle().values())
    rig.run(3)
    assert len(rig.shipped) > 8
    assert sorted(map(ids, rig.shipped), key=min) == sorted(rig.recorded("changed"), key=min)
    assert min(map(weight_g, rig.shipped)) >= TARGET_G
    (summary,) = boxes.packing(rig.reader, 0)
    assert summary["given_away_g"] == sum(weight_g(box) - TARGET_G for box in rig.shipped)
    for chute in rig.status.lanes[0].chutes:
        assert chute.weight_g == weight_g(rig.lying[chute.chute])
    first = rig.shipped[0][0]
    assert boxes.box_of(rig.reader, first.row["id"])["chute"] == first.row["code"]


@pytest.mark.parametrize("encoder", [False, True])
def test_no_box_is_short_under_any_fault(tmp_path, encoder):
    moving = {"legs": random_legs(4, 900), "encoder": ENCODER} if encoder else {}
    rig = Grader(tmp_path, **moving)
    rig.soak(1)
    assert not any(rig.settle().values())
    assert len(rig.shipped) > 5
    assert min(map(weight_g, rig.shipped)) >= TARGET_G


@pytest.mark.parametrize("fault", ["deaf PLC", "lost PLC", "full disk", "kill -9"])
def test_only_taken_pieces_count_and_open_boxes_survive(tmp_path, fault):
    rig = Grader(tmp_path, target={"target_count": 12})
    rig.run(5)
    for _ in range(3):
        rig.inject(fault, 3)
        rig.run(14)
    rig.settle()
    assert len(rig.shipped) > 3
    assert min(map(len, rig.shipped)) == 12
    for box, recorded in zip(rig.shipped, rig.recorded("changed"), strict=False):
        assert len(ids(box) & recorded) >= 12


@pytest.mark.parametrize("outage", ["lost PLC", "kill -9"])
def test_no_box_is_changed_while_its_last_piece_stands_on_the_belt(tmp_path, outage):
    rig = Grader(tmp_path, {"target_count": 2}, legs=[(8, 1), (20, 0)], encoder=ENCODER)
    rig.change_s = 0
    rig.run(9)
    rig.inject(outage, 5)
    rig.run(25)
    assert set(map(len, rig.shipped)) == {2}


def test_pieces_overflow_until_a_full_box_is_changed(tmp_path):
    rig = Grader(tmp_path, target={"target_count": 4}, chutes=(1, 2))
    rig.change_s = 1e9
    rig.run(12)
    rig.inject("kill -9", 1)
    rig.run(10)
    assert [len(rig.lying[chute]) for chute in (1, 2)] == [4, 4]
    assert len(rig.lying[OVERFLOW]) > 10
    assert rig.belts[0].inputs[At.BOX_FULL_LOW] == 0b11
    rig.change_s = 0
    rig.run(12)
    assert [len(box) for box in rig.shipped[:4]] == [4] * 4


@pytest.mark.parametrize(("code", "chute"), [(1, 3), (2, OVERFLOW)])
def test_a_loose_product_has_no_boxes_and_other_codes_overflow(tmp_path, code, chute):
    rig = Grader(tmp_path, target={}, chutes=(3,), code=code)
    rig.run(8)
    assert list(rig.lying) == [chute]
    assert not rig.reader.db.execute("SELECT * FROM boxes").fetchall()


def test_a_part_filled_box_is_never_mixed_and_can_be_taken_away(tmp_path):
    rig = Grader(tmp_path, target={"target_count": 50}, chutes=(1,))
    rig.run(6)
    rig.settle()
    with pytest.raises(InputError, match="Chute 1 of lane0 still holds a box of small"):
        Grader(tmp_path, chutes=(1,), code=2)
    assert main(["empty", str(tmp_path), "lane0", "1", "--by", "Ann"]) == 0
    assert main(["empty", str(tmp_path), "lane0", "1", "--by", "Ann"]) == 2
    rig.run(1)
    assert rig.status.lanes[0].chutes[0].count == 0
    assert rig.recorded("emptied") == [ids(rig.lying[1])]
    assert not boxes.packing(rig.reader, 0)
    Grader(tmp_path, chutes=(1,), code=2)
