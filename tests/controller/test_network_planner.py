"""The planner's promises, over layouts drawn from fixed seeds."""

import random
from collections import Counter
from dataclasses import replace
from itertools import permutations, product

import pytest

from controller.core.schemas import Conflict, Invalid
from controller.networks.planner import Layout, Shape, check, check_departure, plan


def layout(shape, members, centres="", links="", leaving=""):
    arrows = frozenset(map(tuple, links.split()))
    return Layout(Shape(shape), frozenset(members), frozenset(centres), arrows, frozenset(leaving))


def spelled(arrows):
    return " ".join(sorted(map("".join, arrows)))


def lengths(arrows, members):
    """Shortest routes by another method than the planner's."""
    best = dict.fromkeys(arrows, 1)
    for via, source, target in product(sorted(members), repeat=3):
        if source != target and (source, via) in best and (via, target) in best:
            length = best[source, via] + best[via, target]
            best[source, target] = min(length, best.get((source, target), length))
    return best


def drawn(shape, count=60):
    for seed in range(count):
        chance = random.Random(seed)
        members = "abcdefg"[: chance.randint(2, 7)]
        centres = chance.sample(members, chance.randint(1, len(members))) * shape.has_centres
        links = {arrow for arrow in permutations(members, 2) if chance.random() < 0.25}
        for member in members:
            other = chance.choice(members.replace(member, ""))
            links.add(chance.choice([(member, other), (other, member)]))
        explicit = frozenset(links if shape is Shape.LINKS else ())
        yield chance, Layout(shape, frozenset(members), frozenset(centres), explicit)


@pytest.mark.parametrize(
    ("asked", "arrows", "drains", "hops"),
    [
        (layout("mesh", "abc"), "ab ac ba bc ca cb", "", 1),
        (layout("mesh", "a"), "", "", 1),
        (layout("hub-and-spoke", "abh", "h"), "ah bh ha hb", "", 2),
        (layout("hub-and-spoke", "agh", "gh"), "ag ah ga gh ha hg", "", 1),
        (layout("concentrator", "abh", "h"), "ah bh", "", 1),
        (layout("concentrator", "agh", "gh"), "ag ah gh hg", "", 1),
        (layout("links", "abcd", links="ab bc cd da"), "ab bc cd da", "", 3),
        (layout("mesh", "abc", leaving="a"), "ab ac bc cb", "ab", 1),
        (layout("hub-and-spoke", "agh", "gh", leaving="g"), "ah ga gh ha", "gh", 1),
        (layout("links", "abc", links="ab bc", leaving="c"), "ab cb", "cb", 1),
    ],
)
def test_each_shape(asked, arrows, drains, hops):
    planned = plan(asked)
    assert (spelled(planned.arrows), spelled(planned.drains), planned.hops) == (
        arrows,
        drains,
        hops,
    )


@pytest.mark.parametrize("shape", Shape)
def test_producers_reach_the_consumers_that_the_shape_promises_in_just_enough_hops(shape):
    for _, asked in drawn(shape):
        check(asked)
        planned = plan(asked)
        routes = lengths(planned.arrows, asked.members)
        consumers = asked.centres if shape is Shape.CONCENTRATOR else asked.members
        promised = {arrow for arrow in permutations(asked.members, 2) if arrow[1] in consumers}
        assert planned.arrows == asked.links if asked.links else routes.keys() == promised
        assert planned.hops == max(routes.values())


@pytest.mark.parametrize("shape", Shape)
def test_no_departure_that_is_allowed_strands_a_message(shape):
    outcomes = Counter()
    for chance, whole in drawn(shape):
        before, asked = lengths(whole.arrows, whole.members), whole
        for leaver in chance.sample(sorted(whole.members), len(whole.members)):
            try:
                check_departure(asked, leaver)
                planned = plan(trial := replace(asked, leaving=asked.leaving | {leaver}))
            except Conflict:
                outcomes["refused"] += 1
                continue
            outcomes["allowed"] += 1
            check(asked := trial)
            assert sorted(source for source, _ in planned.drains) == sorted(asked.leaving)
            assert all(target in asked.staying for _, target in planned.arrows)
            assert set(map(frozenset, planned.arrows)) <= set(map(frozenset, whole.arrows))
            routes, heirs = lengths(planned.arrows, whole.members), dict(planned.drains)
            for source, target in before:
                holder = heirs.get(source, source)
                if target in asked.staying and target != holder:
                    assert routes[holder, target] <= planned.hops
            for gone in asked.leaving:  # whichever is drained first, the rest can go on
                assert len(plan(asked.without({gone})).drains) == len(asked.leaving) - 1
    assert min(outcomes["allowed"], outcomes["refused"]) >= 60


def test_an_heir_is_kept_while_it_serves():
    asked = layout("mesh", "abcd", leaving="a")
    assert spelled(plan(asked, draining=[("a", "d")]).drains) == "ad"
    assert spelled(plan(asked, draining=[("a", "d")], down="bd").drains) == "ac"


def test_a_member_whose_consumers_no_one_heir_reaches_cannot_be_drained():
    with pytest.raises(Conflict, match=r"\[a\] cannot be drained.*\[b\], \[c\]"):
        plan(layout("links", "abcd", links="ab ac db dc", leaving="a"))


def test_a_network_cannot_outgrow_its_limit():
    check(layout("mesh", "abcdefghijklmnopqrst"))
    with pytest.raises(Invalid, match="at most 20 members"):
        check(layout("mesh", "abcdefghijklmnopqrstu"))
