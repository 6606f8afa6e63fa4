import json
from pathlib import Path

import pytest

from indicant import InputError
from indicant.session import Session

FACTS = "Chinaglia,sport,soccer\nsoccer,home_country,UK\n"
APPLE = ":vec apple = color*red + shape*round + taste*sweet"


def run(session, *lines):
    return [session.run(line) for line in lines][-1]


def test_store_and_ask(cli, here):
    assert cli("store", here("f.csv", FACTS), "-o", "m", "--dim", 512, "--modulus", 8).status == 0
    here("q.txt", "Chinaglia's sport's home country\tUK\n\n[UK] / sport\nhow now\n")
    result = cli("ask", "m", "--batch", "q.txt", "--json")
    first, second, third = map(json.loads, result.out.splitlines())
    assert (first["answers"][0]["name"], first["route"]) == ("UK", ["sport", "home_country"])
    assert (result.status, second["answers"], third["error"][:14]) == (1, [], "not understood")
    assert [cli("ask", "m", q).status for q in ("[soccer] / ^sport", "[UK] / sport", "[USA] / sport")] == [0, 1, 2]


def test_storing_never_replaces_the_facts(cli, here):
    assert cli("store", here("f.csv", FACTS), "-o", "f.csv").status == 2
    for name in ("f.csv", here("f.txt", FACTS)):
        with pytest.raises(InputError, match="another name"):
            run(Session(), ":let a = b", f":save {name}")
        assert Path(name).read_text() == FACTS


@pytest.mark.parametrize(
    "lines, first",
    [
        ([APPLE, ":unbind apple color"], "red"),
        ([APPLE, ":unbind apple red"], "color"),
        ([APPLE, ":near apple * ~shape"], "round"),
        ([APPLE, ":unbind apple apple"], "no match"),
        (
            [APPLE, ":vec box = lid*(apple >> 2) + size*level(size, 30, 0, 100)", ":unbind (box/lid) << 2, taste"],
            "sweet",
        ),
        ([":vec x = law*{((a) b) a} + by*me", ":unbind x law"], "{a ((a) b)}"),
        ([APPLE, ":vec p = red*round*taste", ":factor p"], "red * round * taste"),
        ([":vec us = money*dollar + city*dc", ":vec mx = money*peso + city*cdmx", ":analogy dollar us mx"], "peso"),
        ([":vec us = money*dollar + city*dc", ":vec mx = money*peso + city*cdmx", ":analogy the dc of mx"], "cdmx"),
        ([":fact USA money dollar", ":fact Mexico money peso", ":analogy what is the dollar of Mexico?"], "peso"),
        (
            [":vec u = name*USA + money*dollar", ":vec m = name*Mexico + money*peso", ":analogy the dollar of Mexico"],
            "peso",
        ),
        ([APPLE, ":corrupt apple 100%", ":unbind apple color"], "no match"),
        ([APPLE, ":corrupt 1", ":undo", ":space modulus=16", ":unbind apple color"], "red"),
        (
            [
                ":fact C# by Microsoft",
                ":fact F# by Microsoft # too",
                ":forget C# by Microsoft",
                ":ask [Microsoft] / ^by",
            ],
            "F#",
        ),
        ([":fact a r b", ":fact a r c", ":undo", ":space 512", ":ask a's r"], "b"),
    ],
)
def test_repl(lines, first):
    assert run(Session(), *lines).split("\n")[0].split("  ")[0] == first


def test_a_slip_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'color'"):
        run(Session(), APPLE, ":unbind apple colour")


def test_a_saved_session_has_its_vectors_and_facts(here):
    session, other = Session(), Session()
    here("f.csv", FACTS)
    run(
        session, ":space 800 6 3", APPLE, ":corrupt apple 0.2", ":facts f.csv", ":fact UK capital London", ":save s.lof"
    )
    other.run(":load s.lof")
    for line in (":space", ":unbind apple color", ":facts", ":ask [Chinaglia] ? [London]", ":show"):
        assert other.run(line) == session.run(line)
