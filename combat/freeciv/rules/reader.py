"""Boil a ruleset folder down to its Facts. Differences between Freeciv versions end here."""

from pathlib import Path

from combat.freeciv.fight import MOST_HP
from combat.freeciv.rules.facts import (
    BOMBARDMENTS,
    FIGHTS,
    SWEEPS,
    UNSUPPORTED_ACTIONS,
    Bonus,
    Building,
    Effect,
    Enabler,
    Extra,
    Facts,
    Names,
    Rank,
    Requirement,
    Settings,
    Terrain,
    UnitClass,
    UnitType,
)
from combat.freeciv.rules.secfile import LARGEST, RulesetError, Section, SectionFile, find

VERSIONS = {10: "3.0", 20: "3.1", 30: "3.2"}
MOST_RANKS = 20
EFFECTS = (
    *("attack_bonus", "defend_bonus", "fortify_defense_bonus", "combat_rounds", "veteran_combat"),
    *("unit_no_lose_pop", "hp_regen", "hp_regen_2", "min_hp_pct", "unit_recover", "move_bonus"),
)
BONUSES = {  # each kind's name here, and the factor that makes its value a percentage
    "defensemultiplier": ("multiplier", 100),
    "defensemultiplierpct": ("multiplier", 1),
    "defensedivider": ("divider", 100),
    "defensedividerpct": ("divider", 1),
    "citydefensepct": ("city", 1),
    "firepower1": ("low firepower", 1),
    "lowfirepower": ("low firepower", 1),
}
NAMED = {  # for each kind of requirement that names a thing: its file, and how its sections begin
    "unittype": ("units", "unit_"),
    "unitclass": ("units", "unitclass_"),
    "terrain": ("terrain", "terrain_"),
    "extra": ("terrain", "extra_"),
    "building": ("buildings", "building_"),
    "tech": ("techs", "advance_"),
    "gov": ("governments", "government_"),
}

# Freeciv 3.0 has these rules in its engine; later versions spell them out in the ruleset.
_ABLE = (Requirement("unitclassflag", "canfortify"), Requirement("unitflag", "cant_fortify", present=False))
_DUG_IN = Requirement("activity", "fortified")
_IN_CITY = (Requirement("citytile", "center"), _DUG_IN._replace(present=False), *_ABLE)
FORTIFYING_3_0 = [Effect("fortify_defense_bonus", 50, needs, "") for needs in ((_DUG_IN,), _IN_CITY)]
FORCED_3_0 = {
    "force_capture_units": "capture units",
    "force_bombard": "bombard",
    "force_explode_nuclear": "explode nuclear",
}


def read_folder(folder: Path) -> Facts:
    """The facts of the Freeciv 3.0, 3.1 or 3.2 ruleset in this folder."""
    return _Reader(folder).facts()


class _Reader:
    def __init__(self, folder: Path) -> None:
        def load(name: str) -> SectionFile:
            file = SectionFile(find(folder, f"{name}.ruleset"), folder.parent)
            versions.append(_version(file["datafile"]))
            if versions[-1] != versions[0]:
                raise file["datafile"].error("options", f"must be for Freeciv {versions[0]}, like the units")
            return file

        versions: list[str] = []
        names = ("units", "terrain", "effects", "buildings", "game", "techs", "governments")
        self.files, self.version = {name: load(name) for name in names}, versions[0]
        self.actions = load("actions") if self.version == "3.2" else self.files["game"]
        self.things = {kind: _by_name(self.files[file].starting(at)) for kind, (file, at) in NAMED.items()}
        self.spelling = {kind: {name.lower(): name for name in names} for kind, names in self.things.items()}
        for kind in ("unittype", "terrain"):
            if not self.things[kind]:
                file, prefix = NAMED[kind]
                raise RulesetError(f"{self.files[file].path} has no [{prefix}...] section")

    def facts(self) -> Facts:
        things = self.things
        return Facts(
            self.settings(),
            self.ranks(self.files["units"]["veteran_system"]) or (Rank("green", 100, 0, 0),),
            tuple(self.unit_class(*item) for item in things["unitclass"].items()),
            tuple(self.unit_type(*item) for item in things["unittype"].items()),
            tuple(self.terrain(*item) for item in things["terrain"].items()),
            tuple(self.extra(*item) for item in things["extra"].items()),
            tuple(self.building(*item) for item in things["building"].items()),
            self.effects(),
            self.enablers(),
            tuple(things["tech"]),
            tuple(things["gov"]),
        )

    def settings(self) -> Settings:
        rules = self.files["game"]["combat_rules"]
        server = {row.text("name").lower(): row for row in self.files["game"]["settings"].rows("set")}
        return Settings(
            self.files["terrain"]["parameters"].number("move_fragments", 3, least=1),
            rules.flag("tired_attack"),
            *(_enabled(server.get(name)) for name in ("killstack", "killcitizen", "unreachableprotects")),
            rules.flag("only_killing_makes_veteran"),
            rules.flag("only_real_fight_makes_veteran"),
            rules.flag("combat_odds_scaled_veterancy"),
            rules.flag("damage_reduces_bombard_rate"),
            self.version == "3.0",
            *(
                rules.number(f"low_firepower_{case}", 1, least=1)
                for case in ("badwallattacker", "pearl_harbour", "combat_bonus", "nonnat_bombard")
            ),
        )  # type: ignore[call-arg]

    def ranks(self, section: Section) -> tuple[Rank, ...]:
        names = [_rule_name(name) for name in section.texts("veteran_names")]
        if len(names) > MOST_RANKS:
            raise section.error("veteran_names", f"may list at most {MOST_RANKS} ranks")
        raising = "veteran_raise_chance" if self.version == "3.0" else "veteran_base_raise_chance"
        least = {"veteran_power_fact": 1, raising: 0, "veteran_move_bonus": 0}
        columns = {key: section.numbers(key, least[key]) for key in least}
        for key, column in columns.items():
            if len(column) != len(names):
                raise section.error(key, f"needs a value for each of the {len(names)} veteran_names")
        return tuple(map(Rank, names, *columns.values()))

    def unit_class(self, name: str, section: Section) -> UnitClass:
        return UnitClass(
            name,
            _words(section, "flags") + ("nonnatbombardtgt",) * (self.version == "3.0"),
            section.number("non_native_def_pct", 100),
            section.number("hp_loss_pct", 0),
            section.number("min_speed", 1),
        )

    def unit_type(self, name: str, section: Section) -> UnitType:
        return UnitType(
            name,
            self.known("unitclass", section.text("class"), section, "class"),
            attack=section.number("attack"),
            defence=section.number("defense"),
            hp=section.number("hitpoints", least=1, most=MOST_HP),
            firepower=section.number("firepower", least=1),
            cost=section.number("build_cost"),
            moves=section.number("move_rate"),
            bombard_rate=section.number("bombard_rate", 0),
            flags=_words(section, "flags"),
            targets=self.classes(section, "targets"),
            bonuses=tuple(map(_bonus, section.rows("bonuses"))),
            ranks=self.ranks(section),
        )

    def terrain(self, name: str, section: Section) -> Terrain:
        return Terrain(name, *self.ground(section), section.text("class").lower() == "oceanic")

    def extra(self, name: str, section: Section) -> Extra:
        beneath = [need for need in self.needs(section, "reqs") if need.kind == "extra" and need.present]
        built_on = tuple(need.name for need in beneath if need.range == "local")
        return Extra(name, *self.ground(section), "base" in _words(section, "causes"), built_on)

    def ground(self, section: Section) -> tuple[int, Names, Names]:
        bonus = section.number("defense_bonus", 0, least=-100)
        return bonus, self.classes(section, "native_to"), _words(section, "flags")

    def building(self, name: str, section: Section) -> Building:
        is_wonder = section.text("genus").lower().endswith("wonder")
        return Building(name, is_wonder, _words(section, "flags"), self.needs(section, "obsolete_by"))

    def effects(self) -> tuple[Effect, ...]:
        effects = list(FORTIFYING_3_0) if self.version == "3.0" else []
        for section in self.files["effects"].starting("effect_"):
            if (kind := section.text("type").lower()) in EFFECTS:
                needs = self.needs(section, "reqs")
                if policy := section.text("multiplier", ""):
                    needs += (Requirement("multiplier", policy.lower(), "player"),)
                effects.append(Effect(kind, section.number("value", 1, -LARGEST), needs, section.name))
        return tuple(effects)

    def enablers(self) -> tuple[Enabler, ...]:
        enablers = [Enabler("fortify", _ABLE, (), (), "")] if self.version == "3.0" else []
        for section in self.actions.starting("actionenabler_") + self.actions.starting("enabler_"):
            action = section.text("action").lower()
            if action in (*FIGHTS, *SWEEPS, *UNSUPPORTED_ACTIONS, "fortify"):
                actor, target = self.needs(section, "actor_reqs"), self.needs(section, "target_reqs")
                enablers.append(Enabler(action, actor, target, self.blockers(action), section.name))
        return tuple(enablers)

    def blockers(self, action: str) -> Names:
        """The actions that forbid this one whenever they are possible."""
        options = self.actions["actions"]
        if self.version != "3.0":
            return _words(options, f"{action.replace(' ', '_')}_blocked_by")
        forced = [other for key, other in FORCED_3_0.items() if options.flag(key)]
        if action in BOMBARDMENTS:
            return tuple(other for other in forced if other in SWEEPS)
        return tuple(forced) if action in FIGHTS else ()

    def needs(self, section: Section, key: str) -> tuple[Requirement, ...]:
        if any(entry.startswith(f"{key}0.") for entry in section.entries):
            raise section.error(key, "must be written as a table in braces")
        needs = []
        for row in section.rows(key):
            kind, name, reach = row.text("type").lower(), str(row.value("name")), row.text("range").lower()
            name = self.known(kind, name, row, "name") if kind in NAMED else name.lower()
            needs.append(Requirement(kind, name, reach.replace("tile", "local"), row.flag("present", True)))
        return tuple(needs)

    def classes(self, section: Section, key: str) -> Names:
        return tuple(self.known("unitclass", name, section, key) for name in section.texts(key))

    def known(self, kind: str, name: str, section: Section, key: str) -> str:
        if name.lower() not in self.spelling[kind]:
            raise section.error(key, f"names {name!r}, which {NAMED[kind][0]}.ruleset does not define")
        return self.spelling[kind][name.lower()]


def _version(header: Section) -> str:
    options = header.text("options").lower()
    if "freeciv21" in options or "devel-2017.jan.02" in options:
        raise header.error("options", "marks a Freeciv21 (Longturn) ruleset, which is not supported")
    version = VERSIONS.get(header.number("format_version", 0), "")
    if not version or f"+freeciv-{version}-ruleset" not in options:
        raise header.error("options", f"is {options!r}; only Freeciv 3.0, 3.1 and 3.2 rulesets can be read")
    return version


def _by_name(sections: list[Section]) -> dict[str, Section]:
    named: dict[str, tuple[str, Section]] = {}
    for section in sections:
        name = section.text("rule_name", "") or _rule_name(section.text("name"))
        if name.lower() in named:
            raise section.error("name", f"repeats {name!r} from [{named[name.lower()][1].name}]")
        named[name.lower()] = name, section
    return dict(named.values())


def _rule_name(name: str) -> str:
    return name.split(":", 1)[-1] if name.startswith("?") else name


def _words(section: Section, key: str) -> Names:
    return tuple(word.lower() for word in section.texts(key))


def _bonus(row: Section) -> Bonus:
    if row.text("type").lower() not in BONUSES:
        raise row.error("type", f"is {row.text('type')!r}, which is not a kind of combat bonus")
    kind, factor = BONUSES[row.text("type").lower()]
    return Bonus(kind, row.text("flag").lower(), row.number("value", least=-LARGEST) * factor)


def _enabled(setting: Section | None) -> bool:
    if setting is None:
        return True
    value = str(setting.value("value")).lower()
    if value not in ("enabled", "true", "1", "disabled", "false", "0"):
        raise setting.error("value", 'must be "ENABLED" or "DISABLED"')
    return value in ("enabled", "true", "1")
