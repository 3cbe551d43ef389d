"""The words behind the lexicon. Each entry is "canonical name = its synonyms".

A synonym is another word for the same thing. A word that is only close (cup and mug) is a name
of its own, and a word for several kinds of thing (table) is in `COVERS`.
"""


def _table(text: str) -> dict[str, tuple[str, ...]]:
    table = {}
    for entry in filter(str.strip, text.replace("\n", ";").split(";")):
        name, _, others = entry.partition("=")
        table[name.strip()] = tuple(word.strip() for word in others.split(",") if word.strip())
    return table


ROOMS = _table("""
    kitchen = kitchenette; dining room = dining area; bedroom = bedchamber
    living room = lounge, sitting room, front room, living area, parlor, parlour
    bathroom = restroom, washroom, lavatory, wc; office = study, home office
    hallway = hall, corridor, passage, passageway; gym = gymnasium, home gym, workout room
    laundry room = laundry, utility room; garage; balcony; elevator = lift; patio; terrace; porch
    veranda = verandah; attic; loft; basement; cellar; wine cellar; pantry = larder; scullery
    foyer; lobby; entryway = entrance hall, entry, vestibule; landing; stairwell; den; nursery
    library; studio; workshop; conservatory; sauna; garden; yard; backyard; courtyard; shed
    family room; guest room; playroom; storage room = storeroom; walk in closet; atrium
    master bedroom; guest bedroom; master bathroom; guest bathroom; ensuite; dining hall
    home theater = home theatre, home cinema; breakfast nook
""")

OBJECTS = _table("""
    sofa = couch, settee; armchair = easy chair, lounge chair
    chair; dining chair; stool; bar stool; bench
    office chair = desk chair, swivel chair; high chair; rocking chair; ottoman = pouf, pouffe
    footstool; bean bag; wheelchair
    table; dining table = dinner table, dining room table; coffee table; side table = end table
    nightstand = bedside table, night table; dressing table = vanity table; console table; desk
    pool table = billiard table; counter = countertop, worktop; kitchen island; workbench
    bed; bunk bed = bunker bed; double bed; single bed; crib; dog bed = pet bed; cat bed
    flower bed; pillow; cushion; blanket; mattress
    dresser = chest of drawers; wardrobe = wardrobe cabinet, armoire; cabinet = cupboard; drawer
    shoe cabinet = shoes cabinet; filing cabinet = file cabinet; sideboard; closet; safe
    shelving unit = shelving; shelf; bookshelf = bookcase; coat rack = coat stand; shoe rack
    tv stand = television stand, tv cabinet, television cabinet, tv unit, media console
    hanger; cart = trolley
    fridge = refrigerator; freezer; stove = cooker, range, range oven; oven; stove burner
    stove knob; range hood = cooker hood; microwave = microwave oven; toaster; toaster oven
    dutch oven; rice cooker; slow cooker; pressure cooker; dishwasher; blender; food processor
    coffee machine = coffee maker; kettle = tea kettle; teapot; sink = washbasin, basin
    faucet = tap; cutting board = chopping board; knife rack; knife block; utensil holder
    pan = frying pan, skillet; pot = cooking pot; flower pot = plant pot; coffee pot; plate; bowl
    fruit bowl; toilet bowl; cup; mug = coffee mug; glass; wine glass; magnifying glass; fork
    knife; butter knife; spoon; ladle; spatula; bottle; wine bottle = bottle of wine; jar; tray
    salt shaker; pepper shaker; dish sponge = sponge; can opener; tin can; soda can
    aluminum foil = aluminium foil, tin foil, foil; paper towel roll = paper towel, kitchen roll
    apple; banana; orange; bread = loaf of bread, loaf; egg; lettuce = head of lettuce; potato
    tomato; mushroom; sweet potato
    bathroom vanity = vanity; toilet; toilet paper = toilet roll, toilet paper roll
    toilet brush; toilet seat; plunger
    toilet paper hanger = toilet paper holder; bathtub = tub, bath; hot tub; shower; shower head
    shower curtain; towel = bath towel; hand towel; towel holder = towel rack, towel rail
    hand towel holder; soap bar = bar of soap; soap bottle = soap dispenser; spray bottle
    scrub brush = scrubbing brush; toothbrush; bath mat; mirror; tissue box = box of tissues
    hair dryer; washing machine = washer, clothes washer; cloth = rag
    clothes dryer = dryer, drier, tumble dryer; laundry hamper = hamper, laundry basket
    iron; ironing board; vacuum cleaner = vacuum, hoover; broom; mop; bucket = pail; dustpan
    garbage can = trash can, trash bin, garbage bin, rubbish bin, waste bin, wastebasket, dustbin
    garbage bag = trash bag, bin bag, rubbish bag; watering can; box = cardboard box; basket
    television = tv, telly, tv set, television set; remote control = remote, tv remote
    laptop = laptop computer, notebook computer; desktop = desktop computer, pc; computer
    monitor = computer monitor, computer screen; keyboard = computer keyboard
    mouse = computer mouse; printer; speaker = loudspeaker; radio
    cell phone = mobile phone, smartphone, mobile; phone = telephone; stereo set = stereo
    game console; playstation; xbox; cd = compact disc; headphones = headphone
    lamp; floor lamp = standing lamp; desk lamp = table lamp; wall lamp; ceiling lamp; chandelier
    light; ceiling light; night light; light switch; light bulb; candle; fireplace; heater
    radiator; fan; ceiling fan; pedestal fan; air conditioner; water heater; smoke detector
    house plant = potted plant, pot plant, indoor plant; plant; vase; statue = sculpture, figurine
    painting; picture; picture frame = photo frame; poster; room decor; table top decor
    rug = carpet; doormat; curtain = drape; blinds = blind
    window; door; front door; doorway; doorframe
    clock; alarm clock; wall clock; grandfather clock; watch = wristwatch; stairs = staircase, stair
    book; newspaper; pen; pencil; credit card; key chain = key ring; whiteboard; blackboard
    teddy bear = teddy; toy; chessboard; piano; grand piano; guitar; fish tank = aquarium
    baseball bat; basketball; basketball hoop; tennis racket = tennis racquet; dumbbell; treadmill
    exercise bike = stationary bike; yoga mat = exercise mat; weight bench; gym equipment
    bicycle = bike; car = automobile; toy car; toolbox; ladder; garage door; garden hose
    first aid kit
    boots = boot; shoe; backpack; suitcase; umbrella; fence; partition; pool = swimming pool
""")

COVERS = _table("""
    table = dining table, coffee table, side table, nightstand, dressing table, console table
    side table = nightstand; nightstand = side table
    lamp = floor lamp, desk lamp, wall lamp, ceiling lamp
    light = lamp, floor lamp, desk lamp, wall lamp, ceiling lamp, ceiling light, chandelier
    chair = armchair, dining chair, office chair, high chair, rocking chair; stool = bar stool
    bed = bunk bed, double bed, single bed; bench = weight bench
    shelf = shelving unit, bookshelf; bookshelf = shelving unit; shelving unit = bookshelf, shelf
    cabinet = shoe cabinet, filing cabinet; closet = wardrobe, walk in closet
    oven = stove; stove = oven; knife = butter knife; bowl = fruit bowl; glass = wine glass
    bottle = wine bottle, soap bottle, spray bottle; soap = soap bar, soap bottle
    towel = hand towel; towel holder = hand towel holder; curtain = shower curtain
    bin = garbage can; computer = laptop, desktop; phone = cell phone; plant = house plant
    picture = painting, poster, picture frame; clock = alarm clock, wall clock, grandfather clock
    fan = ceiling fan, pedestal fan; piano = grand piano; bat = baseball bat; ball = basketball
    racket = tennis racket; game console = playstation, xbox; mat = yoga mat, bath mat, doormat
    door = front door
    bedroom = master bedroom, guest bedroom; bathroom = master bathroom, guest bathroom, ensuite
""")
"""What a general word can mean in a house that has nothing of that very name."""

IRREGULAR_PLURALS = _table("""
    knife = knives; shelf = shelves; loaf = loaves; leaf = leaves; scarf = scarves; half = halves
    mouse = mice; foot = feet; child = children; person = people; cactus = cacti, cactuses
    potato = potatoes; tomato = tomatoes; mango = mangoes; domino = dominoes; cookie = cookies
    movie = movies; brownie = brownies; smoothie = smoothies; hoodie = hoodies; bus = buses
    canvas = canvases; lens = lenses; atlas = atlases; quiche = quiches; niche = niches; axe = axes
    ski = skis; menu = menus
""")

NOT_PLURAL = frozenset(
    _table("""
        canvas; lens; atlas; gas; christmas; series; clothes; scissors; pliers; tongs; jeans
        pants; trousers; shorts; eyeglasses; sunglasses
    """)
)

ANYTHING = frozenset({"object", "thing", "item", "anything", "something"})
"""Each covers every category."""
STRUCTURE = frozenset(
    _table("door; window; wall; floor; ceiling; doorway; doorframe; stairs; roof; corner; room")
)
"""Parts of the building. Most houses have them without listing them as objects."""
NO_CATEGORY = frozenset(
    _table("""
        furniture; appliance; food; fruit; vegetable; drink; dish; utensil; cutlery; silverware
        electronic; device; stuff; decoration; clutter; mess; dirt; seat; seating; tool; clothes
        person; anyone; anybody; someone; somebody; nobody; man; woman; child; kid; pet; animal
        water; time; way; problem; danger; smoke; noise; leg; step; kind; type; meter; metre; foot
    """)
)
"""Words for many kinds of object, or for none, which a set of one category would misread."""
