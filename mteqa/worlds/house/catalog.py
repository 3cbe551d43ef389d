"""The kinds of object that a house can hold: their sizes, their colours, and what rests on them.

Sizes and colours vary widely and overlap on purpose, so that no comparison of two objects can be
answered from their names. Only `Random.random` is called, since its stream alone is the same in
every version of Python.
"""

from __future__ import annotations

from functools import lru_cache
from random import Random

from attrs import frozen

from mteqa.dsl.lexicon import canonical, is_known
from mteqa.worlds.house.annotations import Item, Vector

Range = tuple[float, float]

BOARD = 0.025
"""The thickness of a shelf, and of the side of a piece of furniture."""


@frozen
class Category:
    name: str
    smallest: Vector
    """Width, height and depth, in metres."""
    largest: Vector
    colors: tuple[str, ...]
    """Keys of COLORS, repeated in proportion to how common they are."""
    holds: str | None = None
    """How things rest on it: top, stand, shelves, cupboard, seat, bed, hollow, sink or toilet."""
    substance: str = ""
    """What it is made of, such as wood, fabric or metal, where its palette says that."""


_PALETTES = {
    "wood": "brown " * 7 + "white " * 6 + "black " * 3 + "gray " * 3 + "blue green",
    "fabric": "gray white " * 5 + "brown " * 3 + "blue black " * 2 + "red green yellow pink purple",
    "appliance": "white " * 7 + "gray " * 4 + "black " * 3 + "red blue",
    "ceramic": "white " * 9 + "gray " * 3 + "black brown blue " * 2 + "pink green",
    "device": "black " * 5 + "white " * 4 + "gray " * 4 + "red blue",
    "metal": "gray " * 5 + "white " * 3 + "black " * 3 + "brown brown yellow",
    "any": "white " * 7 + "gray black brown " * 3 + "red blue green yellow orange pink purple",
    "glass": "green green brown brown white white white gray black blue",
    "card": "brown brown brown white white gray",
    "paper": "white white white white gray gray brown pink yellow",
}

# Width, height and depth are in centimetres. Colours are a palette, or are listed with slashes.
_TABLE = """
    sofa               140-270  72-105   78-108   fabric     seat
    armchair           66-115   72-112   68-105   fabric     seat
    chair              38-58    74-108   40-62    wood       seat
    office chair       50-74    82-128   50-74    device     seat
    stool              30-52    42-78    30-52    wood       top
    bench              80-170   40-52    30-48    wood       top
    ottoman            42-95    34-48    42-78    fabric     top
    dog bed            55-110   14-30    45-85    fabric     hollow
    bed                95-205   75-135   190-225  fabric     bed
    pillow             38-70    10-20    28-48    fabric
    dining table       95-220   72-79    72-115   wood       top
    coffee table       65-135   34-50    45-80    wood       stand
    side table         34-68    45-72    34-60    wood       stand
    console table      75-160   72-90    28-46    wood       stand
    nightstand         36-66    44-72    32-52    wood       cupboard
    dressing table     70-140   115-160  38-56    wood       seat
    desk               90-185   72-79    50-85    wood       top
    workbench          100-210  82-96    52-82    wood       stand
    counter            80-260   86-94    58-66    wood       cupboard
    kitchen island     100-210  86-94    65-105   wood       cupboard
    cabinet            45-120   70-135   34-58    wood       cupboard
    dresser            70-170   70-130   38-60    wood       cupboard
    sideboard          100-200  68-98    36-54    wood       cupboard
    wardrobe           75-190   170-225  48-66    wood       cupboard
    filing cabinet     36-55    62-135   44-64    device     cupboard
    shoe rack          50-110   40-90    25-36    wood       shelves
    shelving unit      55-130   90-210   28-48    wood       shelves
    bookshelf          55-140   100-215  24-40    wood       shelves
    tv stand           90-190   40-70    36-56    wood       stand
    cart               45-85    68-105   34-55    metal      stand
    safe               32-58    32-80    32-55    device     cupboard
    coat rack          36-60    155-195  36-60    wood
    fridge             55-105   125-200  58-80    appliance  cupboard
    stove              50-105   86-95    55-70    appliance  top
    oven               52-92    60-125   52-68    appliance  cupboard
    dishwasher         45-76    78-92    54-68    appliance  cupboard
    microwave          42-68    24-40    30-46    appliance  cupboard
    toaster            22-42    16-25    14-27    appliance
    coffee machine     18-38    27-45    24-42    device
    blender            14-22    32-50    14-22    appliance
    kettle             18-28    18-29    14-21    appliance
    sink               48-110   80-92    42-64    ceramic    sink
    faucet             8-20     15-34    13-22    metal
    pot                24-42    11-24    18-32    metal      hollow
    pan                20-32    4-8      34-52    metal      hollow
    plate              17-31    2-3      17-31    ceramic    hollow
    bowl               13-28    6-13     13-28    ceramic    hollow
    mug                10-15    8-13     7.5-11   any
    cup                7-11     9-16     7-11     any
    bottle             6-11     18-32    6-11     glass
    wine bottle        7-11     27-38    7-11     glass
    cutting board      26-48    1.5-3    18-32    wood       top
    knife              3-5      1.5-2.5  22-36    metal
    butter knife       1.8-3    1-1.6    17-25    metal
    fork               2.4-3.6  1.4-2.4  16-24    metal
    spoon              3-5      1.4-2.4  15-23    metal
    spatula            6-10     2-3.5    26-36    any
    ladle              7-11     4-7      25-35    metal
    salt shaker        4-7      8-16     4-7      ceramic
    pepper shaker      4-7      8-18     4-7      metal
    dish sponge        6-9      2.5-5    9-15     yellow/yellow/green/blue/pink/white
    paper towel roll   9-15     20-30    9-15     paper
    apple              6.5-11   6.5-11   6.5-11   red/red/green/yellow
    bread              10-17    8-15     18-34    brown/brown/white/yellow
    egg                4-6      5.5-8    4-6      white/brown
    lettuce            12-21    11-18    12-21    green/green/green/purple/red
    tomato             6-11     5-9      6-11     red/red/red/yellow/green/orange
    potato             5.5-9    5-8      8-14     brown/brown/yellow/red
    toilet             36-54    68-102   60-82    ceramic    toilet
    bathtub            130-190  46-66    66-98    ceramic    hollow
    shower             75-125   190-220  75-105   ceramic
    toilet paper       9-14     9-13     9-14     paper
    plunger            12-18    42-62    12-18    red/black/black/blue/white/gray
    towel              26-46    5-12     20-32    fabric
    towel holder       42-80    75-110   18-32    metal
    soap bar           5-7.5    2-3.5    7.5-11   any
    soap bottle        6-10     14-24    5-8      any
    spray bottle       6-10     20-31    9-13     any
    tissue box         12-26    10-16    10-14    any
    mirror             40-100   55-120   2.5-4    wood
    washing machine    52-74    78-108   48-74    appliance  top
    clothes dryer      52-74    78-108   48-74    appliance  top
    laundry hamper     34-60    46-78    30-48    any        hollow
    ironing board      100-145  76-94    30-46    fabric     top
    iron               10-14    12-18    21-31    appliance
    vacuum cleaner     26-40    88-120   24-38    any
    broom              22-38    115-150  5-9      any
    bucket             22-36    22-38    22-36    any        hollow
    garbage can        24-48    32-76    24-48    device     hollow
    garbage bag        36-60    40-68    36-60    black/black/white/gray/green/blue
    cloth              16-30    2-5      14-24    fabric
    box                24-62    16-46    22-48    card       hollow
    television         75-160   50-98    14-26    device
    remote control     4-6.5    1.6-2.8  14-23    device
    laptop             27-42    19-29    21-31    device
    monitor            42-76    34-54    14-22    device
    keyboard           29-48    2-4      11-18    device
    printer            34-54    16-36    28-45    device
    speaker            14-32    24-70    16-32    device
    cell phone         6-8.5    0.8-1.3  12-17    device
    alarm clock        10-20    10-20    5-9      any
    wall clock         22-48    22-48    3-6      wood
    watch              4-8      2-4      5-8      metal
    floor lamp         30-56    135-190  30-56    any
    desk lamp          16-34    30-62    16-34    any
    candle             5-10     10-26    5-10     any
    house plant        26-62    38-115   26-62    green/green/green/green/red/purple/yellow
    vase               11-24    18-44    11-24    any
    statue             11-24    22-52    10-20    metal
    painting           40-115   35-90    2.5-4    any
    piano              125-158  95-135   42-66    black/black/brown/brown/white
    guitar             28-42    82-110   9-15     wood
    book               13-23    2-6      19-31    any
    newspaper          26-40    1.5-4    16-28    paper
    pen                1-1.6    1-1.6    12-17    any
    pencil             0.8-1.3  0.8-1.3  12-20    any
    credit card        8-9      0.2-0.4  5-6      any
    key chain          8-14     0.8-1.5  4-7      metal
    cd                 10-14    0.2-0.6  10-14    device
    teddy bear         22-46    26-54    17-33    brown/brown/white/white/gray/pink/yellow
    boots              20-28    22-46    24-32    brown/brown/black/black/white/gray/yellow
    backpack           26-38    36-56    16-28    any
    suitcase           34-56    52-84    20-34    any
    baseball bat       5.5-8    68-100   5.5-8    wood
    basketball         18-27    18-27    18-27    orange/orange/brown/black/white/blue
    tennis racket      22-30    2.5-4    54-72    any
    dumbbell           9-17     9-17     24-40    device
    treadmill          66-95    110-150  135-200  device
    exercise bike      46-64    100-140  85-130   device
    weight bench       60-120   90-125   110-150  device
    yoga mat           55-80    1-2      160-195  any
    bicycle            42-62    78-112   125-185  any
    car                160-195  130-175  340-460  white/white/gray/gray/black/black/red/blue
    toolbox            34-62    17-32    17-29    red/black/gray/blue/yellow/white
    ladder             40-56    110-200  55-100   metal
"""


def _category(row: str) -> Category:
    words = row.split()
    at = next(index for index, word in enumerate(words) if word[0].isdigit())
    x, y, z = ([float(end) / 100 for end in word.split("-")] for word in words[at : at + 3])
    palette, *holds = words[at + 3 :]
    colors = _PALETTES.get(palette, palette.replace("/", " ")).split()
    name = " ".join(words[:at])
    return Category(
        name=name,
        smallest=(x[0], y[0], z[0]),
        largest=(x[1], y[1], z[1]),
        colors=tuple(colors),
        holds=holds[0] if holds else None,
        substance=palette if palette in _PALETTES else "",
    )


CATALOG: dict[str, Category] = {
    category.name: category for category in map(_category, _TABLE.strip().splitlines())
}
"""By the lexicon's canonical names."""

_UNKNOWN = _category("unknown 20-40 20-40 20-40 any top")

_LOOK_ALIKES = {
    "bed": "bunk bed, double bed, single bed, crib, mattress",
    "bowl": "fruit bowl, basket",
    "cabinet": "shoe cabinet, drawer, closet",
    "chair": "dining chair, high chair, rocking chair",
    "cup": "glass, wine glass, jar, tin can, soda can",
    "desk lamp": "lamp",
    "dining table": "table, pool table",
    "dog bed": "cat bed",
    "fridge": "freezer",
    "house plant": "plant",
    "kettle": "teapot, coffee pot, watering can",
    "monitor": "computer, desktop",
    "ottoman": "footstool",
    "painting": "picture, poster, picture frame",
    "pillow": "cushion, bean bag",
    "plate": "tray",
    "shelving unit": "shelf",
    "statue": "table top decor",
    "stool": "bar stool",
    "towel": "hand towel, blanket",
    "vase": "room decor, flower pot",
    "wall clock": "clock",
    "yoga mat": "rug, bath mat, doormat",
}
_LIKE = {name: like for like, names in _LOOK_ALIKES.items() for name in names.split(", ")}


@lru_cache(maxsize=4096)
def likeness(category: str) -> str:
    """The listed category that one is drawn and sized as; itself, if none is like it.

    >>> likeness("Couch"), likeness("bar stool"), likeness("antique desk"), likeness("harp")
    ('sofa', 'stool', 'desk', 'harp')
    """
    words = canonical(category).split()
    for start in range(len(words)):
        ending = canonical(" ".join(words[start:]))
        if ending in CATALOG or ending in _LIKE:
            return _LIKE.get(ending, ending)
        # A toy car is not a car.
        if is_known(ending):
            break
    return category


def _entry(category: str) -> Category:
    return CATALOG.get(likeness(category), _UNKNOWN)


def _millimetres(x: float, y: float, z: float) -> Vector:
    return round(x, 3), round(y, 3), round(z, 3)


def typical_size(category: str) -> Vector:
    """Width, height and depth in metres. A name that is like none listed is a 30 cm cube."""
    entry = _entry(category)
    ranges = zip(entry.smallest, entry.largest, strict=True)
    return _millimetres(*((low + high) / 2 for low, high in ranges))


def draw_size(category: str, rng: Random) -> Vector:
    """The sides grow together, and sides with the same range are equal: a plate stays round."""
    entry = _entry(category)
    ranges = list(zip(entry.smallest, entry.largest, strict=True))
    shared = 1.2 * rng.random() - 0.1
    shares = {each: min(1.0, max(0.0, shared + 0.3 * (rng.random() - 0.5))) for each in ranges}
    return _millimetres(*(low + (high - low) * shares[low, high] for low, high in ranges))


def draw_color(category: str, rng: Random) -> str:
    """A key of COLORS."""
    colors = _entry(category).colors
    return colors[int(rng.random() * len(colors))]


def holds(category: str) -> str | None:
    """As `Category.holds`, for any name."""
    return _entry(category).holds


def substance(category: str) -> str:
    """As `Category.substance`, for any name."""
    return _entry(category).substance


def levels(item: Item) -> tuple[float, ...]:
    """The heights below an object's top of its seat, mattress, bottom or shelves."""
    height, entry = item.size[1], _entry(item.category)
    if item.levels:
        return tuple(min(height, max(level, min(0.005, height / 4))) for level in item.levels)
    match entry.holds:
        case "seat":
            return (min(0.5 * height, 0.75 if entry.name == "dressing table" else 0.48),)
        case "bed":
            return (min(0.58 * height, 0.62),)
        case "hollow":
            return ((0.4 if height < 0.04 or entry.name == "dog bed" else 0.15) * height,)
        case "stand":
            return (0.25 * height,)
        case "shelves" | "cupboard":
            count, plinth = max(1, round(height / 0.38)), min(0.08, 0.1 * height)
            return tuple(plinth + (height - plinth) * index / count for index in range(count))
    return ()
