"""What each type of room holds, and what each small thing may rest on."""

from __future__ import annotations

from attrs import frozen

from mteqa.worlds.generator import groups
from mteqa.worlds.generator.groups import Group, one_of


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


@frozen
class Recipe:
    """In each list, the earlier a name, the more rooms have it."""

    needs: tuple[Group, ...]
    """The room is furnished again if one of these finds no place."""
    standing: tuple[str, ...]
    hanging: tuple[str, ...]
    resting: tuple[str, ...]
    may_have: tuple[tuple[float, Group], ...] = ()
    """Groups, each with the chance that it is tried."""
    most_standing: int = 11


RECIPES = {
    "kitchen": Recipe(
        (groups.kitchen_run,),
        _names("garbage can, cabinet, shelving unit, cart, house plant, sideboard, broom"),
        _names("cabinet, wall clock, painting"),
        _names("""
            microwave, coffee machine, toaster, bread, mug, pot, pan, kettle, apple, knife, plate,
            bowl, lettuce, tomato, potato, egg, dish sponge, cup, blender, bottle, cutting board,
            soap bottle, paper towel roll, wine bottle, spatula, butter knife, fork, spoon, ladle,
            salt shaker, pepper shaker"""),
        ((0.85, groups.breakfast_place),),
    ),
    "living room": Recipe(
        (groups.television,),
        _names("""
            armchair, bookshelf, floor lamp, house plant, sideboard, ottoman, side table, piano,
            speaker, dog bed, cabinet, guitar, garbage can"""),
        _names("painting, wall clock, mirror"),
        _names("""
            remote control, vase, book, pillow, laptop, statue, desk lamp, newspaper, candle, bowl,
            tissue box, mug, box, cell phone, key chain, watch, credit card, cd"""),
    ),
    "dining room": Recipe(
        (groups.dining_table,),
        _names("""
            sideboard, house plant, cabinet, floor lamp, cart, shelving unit, console table,
            armchair, piano, bench"""),
        _names("painting, wall clock, mirror"),
        _names("""
            vase, plate, bowl, wine bottle, candle, cup, bread, statue, bottle, apple, mug, fork,
            salt shaker, pepper shaker, spoon, butter knife, newspaper"""),
    ),
    "bedroom": Recipe(
        (groups.bed,),
        _names("""
            dresser, wardrobe, armchair, floor lamp, dressing table, laundry hamper, bookshelf,
            house plant, garbage can, suitcase, ottoman, guitar, backpack, baseball bat"""),
        _names("painting, mirror, wall clock"),
        _names("""
            alarm clock, book, teddy bear, laptop, tissue box, vase, box, cell phone, mug, statue,
            candle, basketball, tennis racket, watch, key chain, cd, pencil, credit card"""),
        ((0.8, one_of("wardrobe", "dresser")), (0.25, groups.desk)),
    ),
    "bathroom": Recipe(
        (groups.bath, groups.washbasin, one_of("toilet")),
        _names("""
            cabinet, towel holder, garbage can, laundry hamper, shelving unit, plunger, stool,
            house plant, washing machine, bench, bucket"""),
        _names("mirror, towel, painting"),
        _names("""
            towel, toilet paper, soap bottle, soap bar, spray bottle, tissue box, candle, cloth,
            cup, vase, dish sponge"""),
    ),
    "office": Recipe(
        (groups.desk,),
        _names("""
            bookshelf, filing cabinet, garbage can, armchair, floor lamp, house plant, cabinet,
            safe, side table, sofa, speaker, backpack"""),
        _names("painting, wall clock"),
        _names("""
            printer, desk lamp, laptop, book, mug, box, statue, newspaper, pen, cell phone, vase,
            pencil, tissue box, cd, credit card"""),
    ),
    "hallway": Recipe(
        (),
        _names("""
            console table, shoe rack, coat rack, bench, house plant, cabinet, floor lamp, dresser,
            suitcase, bookshelf, backpack, dog bed"""),
        _names("mirror, painting, wall clock"),
        _names("""
            vase, boots, key chain, bowl, desk lamp, statue, newspaper, box, candle, book,
            cell phone, watch"""),
        ((1.0, one_of("console table", "console table", "sideboard")),),
        most_standing=7,
    ),
    "laundry room": Recipe(
        (groups.laundry,),
        _names("""
            laundry hamper, ironing board, shelving unit, cabinet, vacuum cleaner, counter, bucket,
            broom, garbage can, cart, garbage bag"""),
        _names("wall clock, painting"),
        _names("iron, towel, spray bottle, soap bottle, box, cloth, bottle, soap bar, dish sponge"),
        ((0.45, groups.washbasin),),
    ),
    "garage": Recipe(
        (),
        _names("""
            shelving unit, bicycle, ladder, garbage can, cabinet, bucket, garbage bag, broom, cart,
            vacuum cleaner, stool, fridge, baseball bat"""),
        _names("wall clock"),
        _names("""
            toolbox, box, spray bottle, basketball, boots, cloth, bottle, tennis racket, desk lamp,
            paper towel roll, mug"""),
        ((0.9, one_of("car")), (1.0, one_of("workbench"))),
    ),
    "gym": Recipe(
        (one_of("treadmill", "treadmill", "exercise bike"), one_of("shelving unit", "bench")),
        _names("""
            weight bench, exercise bike, yoga mat, bench, shelving unit, speaker, cabinet,
            house plant, towel holder, garbage can, laundry hamper, stool, backpack"""),
        _names("mirror, wall clock, painting"),
        _names("""
            dumbbell, towel, bottle, basketball, tennis racket, box, cell phone, spray bottle,
            tissue box, watch"""),
    ),
}

TABLES = _names("""
    counter, kitchen island, dining table, coffee table, side table, console table, nightstand,
    dressing table, desk, workbench, cabinet, dresser, sideboard, filing cabinet, shelving unit,
    bookshelf, tv stand, cart, washing machine, clothes dryer, bench""")
"""What any small thing may rest on, unless HOSTS lists it."""
_WORKTOPS = _names("counter, kitchen island, sideboard, cabinet, cart")
HOSTS = {
    "basketball": _names("shelving unit, bookshelf, bench, armchair, bed"),
    "blender": _WORKTOPS,
    "book": (*TABLES, "bed", "sofa", "armchair", "ottoman"),
    "boots": _names("shoe rack, shelving unit, bench"),
    "cloth": (*TABLES, "sink", "stool", "ironing board"),
    "coffee machine": _WORKTOPS,
    "cup": (*TABLES, "sink"),
    "dish sponge": _names("sink, counter, bathtub"),
    "iron": _names("ironing board, ironing board, shelving unit, counter, clothes dryer"),
    "kettle": (*_WORKTOPS, "stove"),
    "laptop": _names("desk, coffee table, dresser, bed, sofa, side table, sideboard"),
    "microwave": _WORKTOPS,
    "pan": (*_WORKTOPS, "stove"),
    "pillow": _names("sofa, armchair"),
    "pot": (*_WORKTOPS, "stove"),
    "remote control": _names("coffee table, sofa, tv stand, side table, armchair"),
    "soap bar": (*TABLES, "sink", "bathtub"),
    "soap bottle": (*TABLES, "sink"),
    "spray bottle": (*TABLES, "toilet"),
    "teddy bear": _names("bed, armchair, dresser, bookshelf, ottoman"),
    "tennis racket": _names("bed, bench, workbench"),
    "toaster": _WORKTOPS,
    "toilet paper": (*TABLES, "toilet", "stool"),
    "towel": (*TABLES, "stool", "ironing board"),
}
_CUPBOARDS = _names("cabinet, counter, sideboard, kitchen island")
_DRAWERS = _names("nightstand, dresser, safe, filing cabinet, sideboard")
CONTAINERS = {
    **dict.fromkeys(_names("egg, lettuce, tomato, apple, potato, bottle"), ("fridge",)),
    **dict.fromkeys(_names("plate, bowl, cup, pot, spray bottle, cloth, ladle"), _CUPBOARDS),
    **dict.fromkeys(_names("watch, credit card, key chain, cd, pencil"), _DRAWERS),
}
"""What a thing is sometimes shut in."""
