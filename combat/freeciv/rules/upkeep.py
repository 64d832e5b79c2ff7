"""What happens between turns: healing."""

from combat.freeciv.rules.effects import Scene


def healed(scene: Scene, moved: bool) -> int:
    """The hit points of the scene's unit after the turn change."""
    scene = scene.standing()
    unit, tile, full = scene.unit, scene.tile, scene.unit.type.hp
    if moved:
        gain = 0
    elif scene.rules.settings.healing_rounds_up:
        tenths = (not unit.unit_class.hp_loss) + bool(scene.fortified)
        gain = max(full * scene.total("hp_regen") // 100, full // 3 if tile.city_size else 0)
        gain += tenths * -(-full // 10)
    else:
        gain = full * max(scene.total("hp_regen"), scene.total("min_hp_pct")) // 100
        gain += full // 10 * scene.total("hp_regen_2") // 10
    sheltered = tile.is_base_for(unit) or not tile.can_hold(unit)  # it must be carried, if it cannot stand
    loss = 0 if sheltered else full * unit.unit_class.hp_loss // 100
    return min(max(unit.hp + max(gain, 0) + scene.total("unit_recover") - loss, 0), full)
