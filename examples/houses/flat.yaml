# A one-bedroom flat. Lengths are metres; x runs east and z runs south, as on a map.

rooms:
  - {name: kitchen, rect: [0, 0, 3.6, 4.2]}   # x, z, width, depth
  - {name: living room, rect: [3.6, 0, 5.4, 4.2], wall_color: "#dde4da"}
  - {name: bathroom, rect: [0, 4.2, 3, 3], wall_color: "#cfe0e8"}
  - {name: bedroom, rect: [3, 4.2, 4.8, 3.8], wall_color: "#e8dccb"}

doors:
  - {between: [kitchen, living room], open: true, width: 2, at: [3.6, 2.4]}
  - {between: [living room, bedroom], at: [4.4, 4.2]}
  - {between: [bedroom, bathroom], at: [3, 5.3]}
  - {between: [living room, outside], at: [8.3, 4.2]}

windows:
  - {room: kitchen, at: [2, 0], bottom: 1.3}
  - {room: living room, wall: east, width: 1.8}
  - {room: bedroom, wall: east, width: 1.4}
  - {room: bathroom, wall: west, width: 0.8, bottom: 1.4}

objects:
  # Sizes are [width, height, depth]. With "against", an object backs onto that wall.
  - {category: fridge, at: [0.5, 0.4], against: north, size: [0.75, 1.8, 0.7], color: white}
  - {category: counter, at: [1.5, 0.4], against: north, size: [1.2, 0.9, 0.6], color: brown}
  - {category: sink, at: [2.47, 0.4], against: north, size: [0.7, 0.9, 0.6], color: gray}
  - {category: oven, at: [3.18, 0.4], against: north, size: [0.65, 0.9, 0.6], color: black}
  - {category: dining table, at: [1.3, 3.7], against: south, size: [1.4, 0.75, 0.8], color: brown}
  - {category: chair, at: [1.3, 3], facing: south, color: red}
  - {category: garbage can, at: [0.3, 2], against: west, color: green}
  - {category: microwave, on: counter, color: white}
  - {category: kettle, on: counter, color: red}
  - {category: faucet, on: sink, room: kitchen, color: gray}
  - {category: bowl, on: dining table, color: blue}
  - {category: apple, on: dining table, color: green}
  - {category: egg, in: fridge}

  - {category: sofa, at: [6.4, 3.7], against: south, size: [2.1, 0.85, 0.9], color: blue}
  - {category: coffee table, at: [6.4, 2.1], facing: north, size: [1, 0.42, 0.55], color: brown}
  - {category: tv stand, at: [6.4, 0.3], against: north, color: white}
  - {category: television, on: tv stand, color: black}
  - {category: bookshelf, at: [4.4, 0.3], against: north, color: brown}
  - {category: armchair, at: [8.3, 0.8], facing: 135, color: yellow}
  - {category: painting, at: [6.4, 4.1], against: south, color: orange}
  - {category: vase, on: coffee table, color: purple}

  - {category: bed, at: [5.9, 7], against: south, size: [1.6, 1, 2.1], color: blue}
  - {category: nightstand, at: [4.75, 7.7], against: south, color: white}
  - {category: dresser, at: [6.2, 4.5], against: north, size: [1.4, 0.9, 0.5], color: brown}
  - {category: house plant, at: [3.45, 7.55], color: green}
  - {category: desk lamp, on: nightstand, color: yellow}
  - {category: pillow, on: bed, at: [5.9, 7.45], color: white}

  - {category: bathtub, at: [0.95, 6.8], against: south, size: [1.7, 0.58, 0.75], color: white}
  - {category: toilet, at: [0.6, 4.6], against: north, color: white}
  - {category: sink, at: [1.7, 4.5], against: north, size: [0.6, 0.85, 0.45], color: white}
  - {category: mirror, at: [1.7, 4.3], against: north, size: [0.55, 0.7, 0.03], color: gray}
  - {category: laundry hamper, at: [2.6, 6.9], against: south, color: pink}
