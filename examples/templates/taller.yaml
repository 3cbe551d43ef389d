type: taller
holes:
  room: room
  a: object in room
  b: object in room
  way: {bigger: taller, smaller: shorter}
program: |
  room = nav_room({room})
  a    = query(nav_object({a}, room), height)
  b    = query(nav_object({b}, room), height)
  compare(a, b, {way})
constraints:
  - compare(a, 0.3, bigger)
margins:
  - {between: [a, b], ratio: 1.2}
wordings:
  - Is the {a} {way} than the {b} in the {room}?
  - In the {room}, does the {a} stand {way} than the {b}?
