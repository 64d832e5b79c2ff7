"""Recorded battles, with every option, against figures that other programs found."""

import json
from pathlib import Path

import pytest

from combat.axis_allies import Army, Retreat, Wave, battle, simulate, waves

CASES = json.loads((Path(__file__).parents[1] / "data" / "axis_allies_cases.json").read_text())["cases"]
SINGLE = [case for case in CASES if len(case["waves"]) == 1]


def options(wave):
    retreat = Retreat(**wave["retreat"]) if "retreat" in wave else None
    return {"bombard": wave.get("bombard"), "must_take": wave.get("must_take", 0), "retreat": retreat}


def play(method, case, **extra):
    (wave,) = case["waves"]
    armies = Army(**wave["attacker"]), Army(**wave["defender"])
    return method(*armies, low_luck=case.get("low_luck", False), **options(wave), **extra)


def figures(result):
    chances = [result.win + result.stalemate, result.loss + result.stalemate, result.capture]
    return [*chances, result.mean("attacker_cost_lost"), result.mean("defender_cost_lost")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_exact(case):
    first, *later = case["waves"]
    if later:
        attacks = [Wave(Army(**first["attacker"]), **options(first))]
        attacks += [
            Wave(Army(**w["attacker"]), reinforcements=Army(**w["defender"]), **options(w)) for w in later
        ]
        result = waves(attacks, Army(**first["defender"]))
    else:
        result = play(battle, case)
    assert figures(result) == pytest.approx(case["figures"], abs=1e-9, rel=0)
    assert result.discarded <= 1e-12
    assert result.probability.sum() + result.discarded == pytest.approx(1, abs=1e-13)


@pytest.mark.parametrize("case", SINGLE, ids=lambda case: case["id"])
def test_simulated(case):
    trials = 20_000
    exact, result = play(battle, case), play(simulate, case, trials=trials, seed=1)
    for column in ("attacker_units", "defender_units", "ipc_swing", "captured", "retreated"):
        margin = 4.5 * (exact.variance(column) / trials) ** 0.5 + 20 / trials
        assert result.mean(column) == pytest.approx(exact.mean(column), abs=margin)
    assert result.expected_rounds == pytest.approx(exact.expected_rounds, rel=0.03)
