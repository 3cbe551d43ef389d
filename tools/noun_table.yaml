# Where tools/noun_table.py departs from WordNet's first guess. These choices are model-made.
# Lists are separated by commas. Names that the lexicon lists are in their canonical spelling.

# The meaning that a word has in a house, where that is not its first as an object.
senses:
  appliance: appliance.n.02
  art: art.n.01
  banana: banana.n.02
  bat: bat.n.05
  blinds: blind.n.03
  bracelet: bracelet.n.02
  can: can.n.01
  card: card.n.02
  cart: handcart.n.01
  chest: chest.n.02
  closet: wardrobe.n.01
  coat rack: coatrack.n.01
  cushion: cushion.n.03
  cutlery: cutlery.n.02
  desktop: desktop_computer.n.01
  dutch oven: dutch_oven.n.02
  figure: figure.n.04
  fish tank: aquarium.n.01
  flatware: cutlery.n.02
  flower pot: pot.n.04
  food: food.n.02
  fridge: refrigerator.n.01
  fruit: edible_fruit.n.01
  game: game.n.09
  garden hose: garden_hose.n.01
  house plant: houseplant.n.01
  instrument: musical_instrument.n.01
  iron: iron.n.04
  laundry hamper: hamper.n.02
  lettuce: lettuce.n.03
  linen: linen.n.03
  magazine: magazine.n.02
  newspaper: newspaper.n.03
  pendant: pendant.n.01
  plant: plant.n.02
  plate: plate.n.04
  plunger: plunger.n.03
  rack: rack.n.01
  radio: radio_receiver.n.01
  screen: screen.n.03
  seat: seat.n.03
  sideboard: buffet.n.01
  sweet potato: sweet_potato.n.02
  tableware: tableware.n.01
  television: television_receiver.n.01
  tin can: can.n.01
  toilet: toilet.n.02
  towel holder: towel_rack.n.01
  vessel: vessel.n.03

# Further words for one meaning.
synonyms:
  art: artwork, art piece, piece of art
  baggage: luggage
  bedclothes: bedding, bed linen
  blanket: throw blanket
  clothing: clothes, apparel
  cutlery: silverware
  decoration: decor, ornament, home decor, decorative item, decorative object
  electronic equipment: electronic, electronic device, gadget, electronic gadget
  fridge: icebox
  game console: console, gaming console
  gym equipment: exercise equipment, fitness equipment, workout equipment, exercise machine
  home appliance: household appliance
  light: light source, lighting, light fixture, lighting fixture
  pillow: throw pillow
  seat: seating
  sports equipment: sporting goods, sports gear
  stuffed animal: stuffed toy, soft toy, plush toy, cuddly toy, plushie
  vase: flower vase
  vegetable: veg

# Members that WordNet lacks, or files elsewhere. A word that is new here becomes a thing.
members:
  appliance: air conditioner, water heater, fan, heater
  art: wall art, poster, picture, drawing, print
  bag: garbage bag
  bed: cot, futon
  bedclothes: pillow, duvet, throw
  bottle: spray bottle, soap bottle, water bottle
  bowl: fruit bowl
  box: tissue box, first aid kit
  cabinet: shoe cabinet, filing cabinet
  card: credit card
  chair: dining chair, bean bag
  clothing: footwear
  computer: tablet, ipad
  container: planter, utensil holder, knife block, pan, package, parcel
  cutlery: knife
  decoration: room decor, table top decor, art, vase, candle, picture frame, centerpiece, wreath, trophy
  device: electronic equipment, appliance, smoke detector, thermostat, clock, watch
  dish: plate, bowl, cup, mug
  electronic equipment: >-
    television, radio, computer, monitor, keyboard, mouse, printer, speaker, headphones,
    remote control, game console, alarm clock, router, charger, camera, projector, record player,
    calculator, smartwatch, kindle, soundbar, webcam, drone, game controller, ipod, headset
  fan: ceiling fan, pedestal fan
  food: egg, sandwich, snack, pizza
  furniture: shelving unit, shelf, tv stand, shoe rack, coat rack, kitchen island, weight bench
  game: board game, chessboard, chess set, puzzle, video game
  game console: playstation, xbox
  glassware: glass
  gym equipment: dumbbell, barbell, kettlebell, exercise device, weight bench, yoga mat, trampoline
  home appliance: hair dryer, humidifier, dehumidifier, air purifier
  kitchen appliance: fridge, dishwasher, blender, kettle, rice cooker, slow cooker, air fryer, range hood
  kitchen utensil: ladle, cutlery, cutting board, can opener
  kitchenware: tableware, cooking utensil
  lamp: floor lamp, desk lamp, wall lamp, ceiling lamp, night light
  light: lamp, ceiling light, chandelier, sconce
  linen: towel
  machine: washing machine, clothes dryer, dishwasher, coffee machine
  mat: yoga mat, bath mat, placemat
  painting: portrait
  picture: painting, poster, photograph
  plant: cactus, succulent, fern, orchid, bonsai, pothos, ivy, bamboo, flower, tree, herb
  flower: bouquet, rose, tulip, lily, daisy, sunflower
  publication: newspaper, magazine
  rack: shoe rack, knife rack, wine rack, dish rack
  screen: television, monitor
  soap: soap bar, soap bottle
  sports equipment: gym equipment, racket, ball, bat, skateboard
  stool: bar stool
  stuffed animal: teddy bear
  table: dining table, side table, nightstand
  toiletry: soap, toilet paper, shampoo, toothpaste, razor
  tool: cleaning implement
  cleaning implement: dish sponge, toilet brush, scrub brush, dustpan
  towel holder: hand towel holder
  toy: stuffed animal, toy car, rubber duck, lego, puzzle, board game, action figure, frisbee
  vacuum cleaner: roomba, robot vacuum

# Links of WordNet's that would surprise someone who asks about a house.
not_members:
  bag: bean bag
  bowl: toilet bowl
  container: wheeled vehicle, spoon, dish
  furniture: floor lamp, desk lamp
  fridge: cooler
  kitchen utensil: kitchenware
  lamp: candle
  table: counter
  tank: water heater
  towel: paper towel roll
  vessel: bathtub, ladle, autoclave

# The class of a word, where WordNet's commonest sense gives another.
classes:
  thing: >-
    paper, letter, note, sign, card, document, calendar, map, mail, notice, label, sticker, key,
    battery, cable, cord, wire, board, stand, pad, marker, ruler, folder, file, present, gift, coin,
    globe, model, scale, game, cue, rock, stone, shell, log, crate, medicine, laundry, tissue, ring,
    grill, mattress, cap, tie, suit, microphone, fountain, flip chart, bulletin board, skull,
    telescope, easel, tent, cage, birdcage, locker, certificate, diploma, menu, flag, weight,
    tapestry, vanity, barrel, case, valance, dartboard, hookah, skeleton, lawnmower, teepee, postcard,
    ticket, manual, novel, divider, pendant, hammer, lighter, flowerpot, spice, cleaner, detergent,
    carton, football, baseball, volleyball, drill, cube, money, toothpick, weapon, candy bar
  part: >-
    drawer, stove burner, stove knob, toilet seat, shower head, light bulb, bulb, leg, arm, armrest,
    backrest, headrest, footrest, handle, knob, doorknob, hinge, lid, button, wheel, burner, frame,
    panel, pane, slat, rung, page, string, blade, spout, lampshade, shade, headboard, footboard,
    compartment, tier, layer, slot, hole, pocket, zipper, leaf, petal, branch, stem, surface, edge,
    rim, base, lock, latch, dial, hook, screw, nail, bolt, drain, plug, pedal, strap, seam, cover,
    caster, spoke, tire, tyre, door handle, upholstery, pillowcase, hand, face, cubby, part
  building: >-
    storey, story, level, step, stairway, railing, banister, handrail, balustrade, baseboard, skirting,
    molding, moulding, trim, tile, wallpaper, flooring, floorboard, floor covering, beam, column,
    pillar, arch, archway, sill, windowsill, window sill, ledge, mantel, mantelpiece, chimney,
    skylight, outlet, socket, wall socket, vent, duct, pipe, backsplash, gate, exit, entrance,
    garage door, shutter, paneling, hearth, alcove, niche
  substance: dust, trash, garbage, rubbish, fire, flame, smoke, steam, ice, paint, drink, liquid, mold, mould
  being: >-
    anyone, anybody, someone, somebody, nobody, everyone, everybody, pet, fish, bug, baby, guest,
    human, spider, goldfish, hamster, parrot, puppy, kitten
  abstract: >-
    pattern, design, motif, text, word, writing, style, theme, material, brand, finish, texture,
    stripe, stain, scratch, crack, mark, spot, shadow, reflection, logo, reading, setting, layout,
    view, space, sunlight, daylight, mess, clutter, stuff, leak, damage, content, way, line, work,
    thickness, humidity, brightness, title, image, scene, channel, feature, air, movie,
    film, video, scenery, ventilation, source, ground
  modifier: >-
    wooden, woolen, woollen, woven, metallic, ceramic, stainless, outdoor, indoor, electric, electrical,
    digital, portable, wireless, cordless, smart, led, potted, mini, acoustic, upright, built-in,
    round, square, grand, extra
  adjective: cozy, tidy, ornate, additional, ajar
  participle: lit
  # These end the names of objects, as in "tea set", but name none alone.
  none: set, unit, system, station, center, centre, collection, piece, supply
