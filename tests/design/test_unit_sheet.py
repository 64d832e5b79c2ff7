import pytest

from combat import charts, design

CLEAN = "name,attack,defence,hp,firepower,cost\nSea Elf,4,2,10,1,30\nNA,3,0,20,2,50\n"
UNITS = {"Sea Elf": [4, 2, 10, 1, 30], "NA": [3, 0, 20, 2, 50]}
FORMS = {
    "semicolons": CLEAN.replace(",", " ; "),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace("Sea Elf", '"Sea Elf"').replace(",", "   "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "headings": CLEAN.replace("name,attack,defence,hp", "Unit, ATTACK,Defense ,Hit_Points"),
    "title and empty rows": "My units, with cost\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
    "other columns": "".join(f"x,{line},,\n" for line in CLEAN.splitlines()),
    "decimals": CLEAN.replace(",", ";").replace(";10;", ";10,0;").replace("50", "50.00"),
    "markdown": "".join(
        f"| {line} |\n" for line in CLEAN.replace("cost\n", "cost\n:-,--\n").splitlines()
    ).replace(",", " | "),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same_pasted_or_saved(form, tmp_path):
    (tmp_path / "units.csv").write_bytes(FORMS[form].encode())
    for source in (FORMS[form], tmp_path / "units.csv", str(tmp_path / "units.csv")):
        assert design.read_units(source).T.to_dict("list") == UNITS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("firepower", "fire"), "lacks firepower"),
        (CLEAN.replace("cost", "cost,cost"), "'cost' twice"),
        (CLEAN.replace("30", "1.000"), "line 2: the cost of Sea Elf"),
        (CLEAN.replace("30", "1,000"), "line 2 has more cells"),
        (CLEAN.replace(",20,", ",0,"), "line 3: the hp of NA"),
        (CLEAN.replace(",50", ""), "line 3: the cost"),
        (CLEAN.replace("NA", "sea elf"), "line 3 needs a name"),
        (CLEAN.replace("NA", '"NA'), "quotation mark"),
        (CLEAN + "Total,7,2,30,3,80", "line 4 looks like a summary"),
        ("missing.csv", "no file is named"),
        ("", "header"),
    ],
)
def test_a_bad_table_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        design.read_units(text)


def test_odd_names_survive_our_own_csv(tmp_path):
    units = design.read_units(CLEAN).set_axis(["=SUM(A1)", '<弓兵, "$_">']).rename_axis("name")
    assert design.read_units(charts.save_table(units, tmp_path / "units.csv")).equals(units)
