"""Looking ahead: what fighting on is worth from every pair of states, and so where to retreat."""

import numpy as np

from combat.axis_allies.rounds import Fight
from combat.axis_allies.side import RETREATED
from combat.axis_allies.solve import check_size
from combat.axis_allies.transitions import transitions
from combat.progress import progress

PROFIT, CHANCE = range(2)
MOST_PAIRS = 12_000_000  # a forecast visits every pair of states, however unlikely
TIE = 1e-11  # an attacker with nothing to gain by leaving stays, whatever the rounding


def plan_retreats(fight: Fight) -> np.ndarray:
    """Set `fight.leaves`, working back from the end of the battle; later retreats are chosen the same way.

    Returns a table [a, d] of the IPCs gained by fighting on rather than leaving; NaN if there is no choice.
    """
    check_size(fight, MOST_PAIRS)
    attacker, defender, retreat = fight.attacker, fight.defender, fight.terms.retreat
    least_profit = -np.inf if retreat.below_profit is None else retreat.below_profit - TIE
    least_chance = (retreat.below_win_chance or 0) - TIE
    steps, everyone = transitions(fight), np.arange(defender.size)
    live, two_steps = steps.select(np.ones(defender.size), 0), len(fight.steps) == 2
    values = np.zeros((2, attacker.size, defender.size))
    struck, gains = np.zeros_like(values), np.full(values.shape[1:], np.nan)
    leaves = np.zeros(values.shape[1:], bool)
    for a in progress(range(attacker.size)[::-1], "Planning retreats"):
        next_a, next_d = fight.settle(np.full(defender.size, a), everyone)
        goes_on = fight.goes_on(next_a, next_d)
        fights = goes_on & (next_a == a) & (next_d == everyone)
        strikes = two_steps and not attacker.states[a, RETREATED]
        if strikes or fights.any():
            fire = steps.step("fire", a, live)
            onward, staying = fire.expect(values), fire.staying()
        if strikes:
            struck[:, a], closing = onward, staying
            if fight.may_strike_first(a, live):
                strike = steps.step("first strike", a, live)
                onward, staying = strike.expect(struck), strike.then(closing)
        row, gone = values[:, a], attacker.after["retreat"][a]
        prize = retreat.territory_value * fight.captured(next_a, next_d)
        row[PROFIT] = attacker.worth[next_a] - defender.worth[next_d] + prize
        row[CHANCE] = fight.succeeded(next_a, next_d)
        for d in goes_on.nonzero()[0][::-1].tolist():
            if fights[d]:
                row[:, d] = (onward[:, d] + row[:, d + 1 :] @ staying[d, d + 1 :]) / (1 - staying[d, d])
            else:
                row[:, d] = values[:, next_a[d], next_d[d]]
            if gone != a:
                gains[a, d] = row[PROFIT, d] - values[PROFIT, gone, d]
                if gains[a, d] < least_profit or row[CHANCE, d] < least_chance:
                    leaves[a, d], row[:, d] = True, values[:, gone, d]
                    if fights[d]:  # after a round of misses it would leave, so only one round is at stake
                        gains[a, d] *= 1 - staying[d, d]
        if strikes:
            struck[:, a] += row @ closing.T
    fight.leaves = leaves
    return gains
