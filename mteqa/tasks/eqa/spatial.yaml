# The question types of the built-in benchmark `spatial`. Any change alters its identity.

- type: room_exists
  holes: {kind: [bathroom, dining room, garage, gym, hallway, laundry room, office]}
  program: exists(find_rooms("{kind}"))
  wordings: ["Does the house have {kind:a}?"]

- type: room_count
  holes: {kind: [bedroom, bathroom]}
  program: count(find_rooms("{kind}"))
  answers: [1, 2]
  wordings: ["How many {kind:plural} are there?"]

- type: rooms_that_hold
  holes: {x: category}
  program: count(filter(find_rooms("room"), contains, find_all({x})))
  answers: [1, 2]
  wordings: ["How many rooms have {x:a}?"]

- type: fullest_room
  holes: {x: category}
  program: query(fullest(find_rooms("room"), find_all({x})), category)
  answers: [bedroom, living room]
  wordings: ["Which room has the most {x:plural}?"]

- type: commonest_color
  holes: {room: room, x: category in room}
  program: |
    kind = find_all({x}, nav_room({room}))
    commonest(kind, color)
  constraints: ["compare(count(kind), 1, bigger)"]
  answers: [brown, white]
  wordings: ["What is the most common color of the {x:plural} in the {room}?"]

- type: total_width
  holes: {room: room, x: category in room}
  program: |
    kind = find_all({x}, nav_room({room}))
    sum = total(kind, width)
    compare(sum, 1, bigger)
  constraints: [exists(kind)]
  margins: [{between: [sum, 1], ratio: 1.2}]
  wordings: ["Is the total width of the {x:plural} in the {room} more than 1 meter?"]

- type: parity
  holes: {room: room, x: category in room}
  program: |
    kind = find_all({x}, nav_room({room}))
    if equal(remainder(count(kind), 2), 1) then "odd" else "even"
  constraints: [exists(kind)]
  answers: [odd, even]
  wordings: ["Is the number of {x:plural} in the {room} odd or even?"]

- type: longest_side
  holes: {room: room, a: object in room, b: object in room}
  program: |
    room = nav_room({room})
    a = query(nav_object({a}, room), longest_side)
    b = query(nav_object({b}, room), longest_side)
    compare(a, b, bigger)
  margins: [{between: [a, b], ratio: 1.2}]
  wordings: ["In the {room}, is the longest side of the {a} longer than that of the {b}?"]

- type: closest_points
  holes: {room: room, a: object in room, b: object in room, c: object in room}
  program: |
    room = nav_room({room})
    anchor = nav_object({a}, room)
    b = separation(nav_object({b}, room), anchor)
    c = separation(nav_object({c}, room), anchor)
    if compare(b, c, smaller) then {b} else {c}
  margins: [{between: [b, c], difference: 0.5}]
  answers: ["{b}", "{c}"]
  wordings:
    - "Measuring from the closest point of each object, in the {room}, which is closer to the {a},
      the {b} or the {c}?"

- type: between
  holes: {room: room, a: object in room, b: object in room, c: object in room}
  program: |
    room = nav_room({room})
    relate(nav_object({a}, room), between, nav_object({b}, room), nav_object({c}, room))
  margins: [{next_to: 0.2}]
  wordings: ["In the {room}, is the {a} between the {b} and the {c}?"]

- type: left_or_right
  holes: {room: room, a: object in room, b: object in room, c: object in room}
  program: |
    room = nav_room({room})
    at = nav_object({a}, room)
    faced = nav_object({b}, room)
    view = viewpoint(at, faced)
    sought = nav_object({c}, room)
    direction(view, sought, sides)
  constraints:
    - compare(distance(view, faced), 0.5, bigger)
    - compare(distance(view, sought), 0.5, bigger)
  margins: [{degrees: 15}]
  answers: [left, right]
  wordings:
    - "In the {room}, if I am standing by the {a} and facing the {b}, is the {c} on my left or right?"

- type: front_or_back
  holes: {room: room, a: object in room, b: object in room, c: object in room}
  program: |
    room = nav_room({room})
    at = nav_object({a}, room)
    faced = nav_object({b}, room)
    view = viewpoint(at, faced)
    sought = nav_object({c}, room)
    choice(direction(view, sought, ends), "front | behind")
  constraints:
    - compare(distance(view, faced), 0.5, bigger)
    - compare(distance(view, sought), 0.5, bigger)
  margins: [{degrees: 15}]
  answers: [front, behind]
  wordings:
    - "I am in the {room}, standing by the {a} and facing the {b}. Is the {c} in front of me or
      behind me?"

- type: quadrant
  holes: {a: object}
  program: |
    view = me()
    sought = nav_object({a})
    direction(view, sought, quadrants)
  constraints: ["compare(distance(view, sought), 0.5, bigger)"]
  margins: [{degrees: 10}]
  answers: [front-left, front-right, back-left, back-right]
  wordings: ["Is the {a} to my front-left, front-right, back-left or back-right?"]

- type: count_on_one_side
  holes: {room: room, a: object in room, b: object in room, x: category in room, side: [left, right]}
  program: |
    room = nav_room({room})
    kind = find_all({x}, room)
    at = nav_object({a}, room)
    faced = nav_object({b}, room)
    view = viewpoint(at, faced)
    count(filter(kind, {side}, view))
  constraints: [exists(kind), "compare(distance(view, faced), 0.5, bigger)"]
  margins: [{degrees: 10}]
  answers: [0, 1]
  wordings:
    - "I am in the {room}, standing by the {a} and facing the {b}. How many {x:plural} are on my
      {side}?"

- type: which_way
  holes: {a: object}
  program: |
    view = me()
    sought = nav_object({a})
    direction(view, sought, ways)
  constraints: ["compare(distance(view, sought), 0.5, bigger)"]
  margins: [{degrees: 10}]
  answers: [forward, left, right, backward]
  wordings: ["Which way should I turn to face the {a}?"]

- type: window_count
  holes: {room: room}
  program: count(find_all("window", nav_room({room})))
  answers: [1, 2]
  wordings: ["How many windows are in the {room}?"]

- type: multiple_choice
  holes: {room: room, a: object in room}
  program: choice(query(nav_object({a}, nav_room({room})), color), "white | brown | gray")
  answers: [white, brown, gray]
  wordings: ["What color is the {a} in the {room}? A) white B) brown C) gray"]
