import pytest

from mteqa.dsl.lexicon import canonical, is_known, is_room, matches
from mteqa.dsl.vocabulary import COVERS, OBJECTS, ROOMS


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Couches", "sofa"),
        ("REFRIGERATOR", "fridge"),
        ("TVs", "television"),
        ("TVStand", "tv stand"),
        ("coffee_table", "coffee table"),
        ("arm chair", "armchair"),
        ("walk-in closet", "walk in closet"),
        ("LivingRoom", "living room"),
        ("knives", "knife"),
        ("bookshelves", "bookshelf"),
        ("loaves of bread", "bread"),
        ("glass", "glass"),
        ("glasses", "glass"),
        ("Space_Hoppers", "space hopper"),
        ("batteries", "battery"),
        ("scissors", "scissors"),
    ],
)
def test_case_plurals_separators_and_synonyms_resolve(written, meant):
    assert canonical(written) == meant


def test_no_synonym_is_claimed_by_two_names():
    for name, synonyms in (ROOMS | OBJECTS).items():
        assert {canonical(word) for word in (name, *synonyms)} == {name}


def test_general_words_cover_only_listed_names():
    assert {kind for kinds in COVERS.values() for kind in kinds} <= {*ROOMS, *OBJECTS}


def test_only_listed_names_are_known():
    assert is_known("Couches")
    assert not is_known("velvet couch")


@pytest.mark.parametrize("name", ["kitchen", "Lounge", "music room", "sunroom", "attic bedroom"])
def test_rooms_are_told_by_the_list_or_their_ending(name):
    assert is_room(name)


@pytest.mark.parametrize("name", ["broom", "mushroom", "room", "room decor", "kitchen sink", ""])
def test_things_that_sound_like_rooms_are_not(name):
    assert not is_room(name)


@pytest.mark.parametrize(
    ("name", "house", "meant"),
    [
        ("couch", ["couch", "sofa"], ("couch",)),
        ("couch", ["bed", "Sofa"], ("Sofa",)),
        ("table", ["table", "coffee table"], ("table",)),
        ("table", ["dining table", "table lamp", "coffee table"], ("coffee table", "dining table")),
        ("lamp", ["lava lamp", "lamp shade"], ("lava lamp",)),
        ("bed", ["dog bed", "large dog bed"], ()),
        ("cup", ["mug"], ()),
        ("wooden chair", ["chair"], ()),
        (" ", ["chair"], ()),
    ],
)
def test_a_name_means_the_closest_of_the_houses_categories(name, house, meant):
    assert matches(name, house) == meant
