# mteqa generate --template examples/templates/fits.yaml --language examples/language/fits.py ...
type: fits_inside
holes:
  room: room
  a: object in room
  b: object in room
program: |
  room = nav_room({room})
  a    = nav_object({a}, room)
  b    = nav_object({b}, room)
  fits_inside(a, b)
constraints:
  - compare(query(a, size), query(b, size), smaller)
wordings:
  - Would the {a} fit into the {b} in the {room}?
