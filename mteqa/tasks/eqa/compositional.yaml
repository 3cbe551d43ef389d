# The question types of the built-in benchmark `compositional`. Any change alters its identity.

- type: exists_in_room
  holes: {room: room, x: category in room}
  program: exists(find_all({x}, nav_room({room})))
  wordings: ["Is there {x:a} in the {room}?", "Does the {room} have {x:a}?"]

- type: exists_here
  holes: {x: category}
  program: exists(find_all({x}, here()))
  wordings: ["Is there {x:a} in this room?", "Please tell me if there is {x:a} around here."]

- type: count_in_room
  holes: {room: room, x: category in room}
  program: count(find_all({x}, nav_room({room})))
  answers: [0, 1, 2]
  wordings: ["How many {x:plural} are in the {room}?", "Count the {x:plural} in the {room}."]

- type: count_in_house
  holes: {x: category}
  program: count(find_all({x}))
  answers: [0, 1, 2, 3]
  wordings: ["How many {x:plural} are there in the house?", "How many {x:plural} do we have?"]

- type: color
  holes: {room: room, a: object in room}
  program: query(nav_object({a}, nav_room({room})), color)
  answers: [black, brown, gray, white]
  wordings: ["What color is the {a} in the {room}?"]

- type: color_adjective
  holes: {room: room, x: category in room, c: color}
  program: |
    kind = find_all({x}, nav_room({room}))
    exists(filter(kind, color, {c}))
  constraints: [exists(kind)]
  wordings: ["Is there {c:a} {x} in the {room}?"]

- type: location
  holes: {a: object}
  program: query(room_of(nav_object({a})), category)
  answers: [bedroom, living room, office]
  wordings: ["What room is the {a} located in?"]

- type: resting_on
  holes: {room: room, a: object in room, x: category in room}
  program: exists(find_all({x}, on, nav_object({a}, nav_room({room}))))
  wordings: ["Is there {x:a} on the {a} in the {room}?"]

- type: what_is_below
  holes: {room: room, a: object in room}
  program: categories(find_all("object", below, nav_object({a}, nav_room({room}))))
  answers: [[bench], [cabinet], [sideboard]]
  wordings: ["What is below the {a} in the {room}?"]

- type: next_to
  holes: {room: room, a: object in room, b: object in room}
  program: |
    room = nav_room({room})
    relate(nav_object({a}, room), next_to, nav_object({b}, room))
  margins: [{next_to: 0.1}]
  wordings: ["In the {room}, is the {a} next to the {b}?"]

- type: height_compare
  holes:
    room: room
    a: object in room
    b: object in room
    way: {bigger: taller, smaller: shorter}
  program: |
    room = nav_room({room})
    a = query(nav_object({a}, room), height)
    b = query(nav_object({b}, room), height)
    compare(a, b, {way})
  margins: [{between: [a, b], ratio: 1.2}]
  wordings: ["Is the {a} {way} than the {b} in the {room}?"]

- type: width_compare
  holes:
    room: room
    a: object in room
    b: object in room
    way: {bigger: wider, smaller: narrower}
  program: |
    room = nav_room({room})
    a = query(nav_object({a}, room), width)
    b = query(nav_object({b}, room), width)
    compare(a, b, {way})
  margins: [{between: [a, b], ratio: 1.2}]
  wordings: ["Is the {a} {way} than the {b} in the {room}?"]

- type: which_is_bigger
  holes: {room: room, a: object in room, b: object in room}
  program: |
    room = nav_room({room})
    a = query(nav_object({a}, room), size)
    b = query(nav_object({b}, room), size)
    if compare(a, b, bigger) then {a} else {b}
  margins: [{between: [a, b], ratio: 1.5}]
  answers: ["{a}", "{b}"]
  wordings: ["Which is bigger, the {a} or the {b} in the {room}?"]

- type: superlative
  holes: {x: category, c: color, most: [biggest, smallest]}
  program: |
    kind = find_all({x})
    chosen = {most}(kind)
    equal_color(query(chosen, color), {c})
  constraints: ["compare(count(kind), 1, bigger)"]
  margins: [{winner: chosen, ratio: 1.5}]
  wordings: ["Is the {most} {x} in the house {c}?"]

- type: joined
  holes: {first: room, x: category in first, second: room, y: category in second, word: [and, or]}
  program: exists(find_all({x}, nav_room({first}))) {word} exists(find_all({y}, nav_room({second})))
  wordings: ["Is there {x:a} in the {first} {word} is there {y:a} in the {second}?"]
