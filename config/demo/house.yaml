# A walk from a garden, through a parlour, into a stone hall that had been walled up.
# atrium-demo writes this file and its sounds into one folder. Edit that copy, and then try
#   atrium listen house.yaml
#   atrium map house.yaml -o plan.png --at 30 --loudness chimes
# No room or doorway is marked here: they are found from the walls.
version: 1

materials:
  # Thin and leaky, so that there is something to hear through them.
  cottage_wood: {absorption: [0.15, 0.1, 0.1], loss_db: [6, 11, 28], thickness: 0.05}
  lath: {absorption: [0.15, 0.06, 0.05], loss_db: [9, 16, 32], thickness: 0.2}
  # These keep the parlour snug, and the hall from ringing too long.
  thatch: {absorption: [0.6, 0.85, 0.85]}
  rafters: {absorption: [0.3, 0.22, 0.22]}
  upholstery: {absorption: [0.5, 0.8, 0.8], loss_db: [3, 6, 9], thickness: 0.8}

objects:
  - {name: lawn, box: {min: [-12.5, -0.3, -7.5], max: [19.5, -0.02, 7]}, material: grass}
  - {name: cliff, box: {min: [-46, -0.3, -99], max: [-42, 30, 99]}, material: stone, role: terrain}
  - {name: basin, box: {min: [-0.7, 0, -0.7], max: [0.7, 0.4, 0.7]}, position: [-7, 0, 0],
     rotation: [0, 45, 0], material: stone, role: prop}

  # The parlour, and to the north of it the kitchen, whose window stands open, and the pantry.
  - {name: parlour floor, box: {min: [-0.3, -0.2, -2.7], max: [6, 0, 3.3]}, material: carpet}
  - {name: kitchen floor, box: {min: [-0.3, -0.2, -6.3], max: [6, 0, -2.7]}, material: tile}
  - {name: ceiling, box: {min: [-0.3, 2.8, -6.3], max: [6, 3, 3.3]}, material: thatch}
  - {name: front north, box: {min: [-0.3, 0, -6.3], max: [0, 2.8, -0.6]}, material: brick}
  - {name: front south, box: {min: [-0.3, 0, 0.6], max: [0, 2.8, 3.3]}, material: brick}
  - {name: front lintel, box: {min: [-0.3, 2.1, -0.6], max: [0, 2.8, 0.6]}, material: brick}
  - {name: front door, box: {min: [0, 0, 0], max: [0.05, 2.1, 1.2]}, position: [-0.05, 0, -0.6],
     material: cottage_wood}
  - {name: south west, box: {min: [0, 0, 3], max: [1, 2.8, 3.3]}, material: brick}
  - {name: south east, box: {min: [2.8, 0, 3], max: [6, 2.8, 3.3]}, material: brick}
  - {name: sill, box: {min: [1, 0, 3], max: [2.8, 0.9, 3.3]}, material: brick}
  - {name: window lintel, box: {min: [1, 2.1, 3], max: [2.8, 2.8, 3.3]}, material: brick}
  - {name: window, box: {min: [1, 0.9, 3.13], max: [2.8, 2.1, 3.17]}, material: glass}
  - {name: north west, box: {min: [0, 0, -6.3], max: [1.2, 2.8, -6]}, material: brick}
  - {name: north east, box: {min: [2.4, 0, -6.3], max: [6, 2.8, -6]}, material: brick}
  - {name: kitchen sill, box: {min: [1.2, 0, -6.3], max: [2.4, 1, -6]}, material: brick}
  - {name: kitchen lintel, box: {min: [1.2, 2.1, -6.3], max: [2.4, 2.8, -6]}, material: brick}
  - {name: inner west, box: {min: [0, 0, -2.75], max: [1.2, 2.8, -2.6]}, material: plaster}
  - {name: inner east, box: {min: [2.1, 0, -2.75], max: [6, 2.8, -2.6]}, material: plaster}
  - {name: inner lintel, box: {min: [1.2, 2.1, -2.75], max: [2.1, 2.8, -2.6]}, material: plaster}
  - {name: pantry north, box: {min: [3.7, 0, -6], max: [3.85, 2.8, -4.2]}, material: plaster}
  - {name: pantry south, box: {min: [3.7, 0, -3.3], max: [3.85, 2.8, -2.75]}, material: plaster}
  - {name: pantry lintel, box: {min: [3.7, 2.1, -4.2], max: [3.85, 2.8, -3.3]}, material: plaster}
  - {name: sofa, box: {min: [3.2, 0, -2.55], max: [5.4, 0.8, -1.75]}, material: upholstery,
     role: prop}
  - {name: table, box: {min: [3.4, 0, -1.2], max: [4.4, 0.7, -0.5]}, material: wood, role: prop}
  - {name: counter, box: {min: [0, 0, -6], max: [0.6, 0.9, -3.4]}, material: wood, role: prop}

  # The hall.
  - {name: hall floor, box: {min: [6, -0.2, -6.3], max: [15.3, 0, 3.3]}, material: stone}
  - {name: hall roof, box: {min: [6, 5, -6.3], max: [15.3, 5.3, 3.3]}, material: rafters}
  - {name: hall north, box: {min: [6, 0, -6.3], max: [15.3, 5, -6]}, material: stone}
  - {name: hall south, box: {min: [6, 0, 3], max: [15.3, 5, 3.3]}, material: stone}
  - {name: hall north east, box: {min: [15, 0, -6], max: [15.3, 5, -2.2]}, material: stone}
  - {name: hall south east, box: {min: [15, 0, -0.8], max: [15.3, 5, 3]}, material: stone}
  - {name: hall lintel, box: {min: [15, 2.3, -2.2], max: [15.3, 5, -0.8]}, material: stone}
  - {name: arch north, box: {min: [6, 0, -6], max: [6.3, 5, 0]}, material: stone}
  - {name: arch south, box: {min: [6, 0, 1.6], max: [6.3, 5, 3]}, material: stone}
  - {name: arch top, box: {min: [6, 2.3, 0], max: [6.3, 5, 1.6]}, material: stone}
  - {name: old wall, box: {min: [6.05, 0, 0], max: [6.25, 2.3, 1.6]}, material: lath}

  # The vestry, behind the hall.
  - {name: vestry floor, box: {min: [15.3, -0.2, -3.8], max: [18.5, 0, 0.8]}, material: stone}
  - {name: vestry roof, box: {min: [15.3, 3, -3.8], max: [18.5, 3.3, 0.8]}, material: rafters}
  - {name: vestry north, box: {min: [15.3, 0, -3.8], max: [18.5, 3, -3.5]}, material: stone}
  - {name: vestry south, box: {min: [15.3, 0, 0.5], max: [18.5, 3, 0.8]}, material: stone}
  - {name: vestry east, box: {min: [18.2, 0, -3.5], max: [18.5, 3, 0.5]}, material: stone}

sources:
  - {name: moped, sound: moped.wav, position: [-41, 0.6, 6], loop: true, gain_db: -8,
     distance_model: linear, max_distance: 29}
  - {name: axe, sound: axe.wav, position: [-9, 0.6, -6], start: 4.8, gain_db: 20}
  - {name: fountain, sound: fountain.wav, position: [-7, 1, 0], loop: true, gain_db: -6,
     distance_model: linear, max_distance: 9.5}
  - {name: music box, sound: music_box.wav, position: [3.9, 0.95, -0.7], loop: true, gain_db: 5,
     facing: [-1, 0, 0.4], cone: {inner_angle: 100, outer_angle: 260}, priority: 1}
  - {name: tap, sound: tap.wav, position: [3.2, 1.1, -5.4], loop: true, gain_db: 8}
  - {name: clock, sound: clock.wav, position: [4, 1.8, 2.8], loop: true, gain_db: 0}
  - {name: chimes, sound: chimes.wav, position: [11.5, 2, 0.2], loop: true, gain_db: 5}
  - {name: latch, sound: latch.wav, position: [-0.1, 1.1, 0.45], start: 10.9, gain_db: -4}
  - {name: rubble, sound: rubble.wav, position: [7.2, 0.6, 0.5], start: 26, gain_db: 2}

listener:
  path:
    - {at: 0, position: [-11, 1.6, 2.6], facing: [1, 0, -0.2]}
    - {at: 3.5, position: [-7, 1.6, 2], facing: [1, 0, -0.3]}
    - {at: 8, position: [-1.2, 1.6, 0.1], facing: [1, 0, 0]}
    - {at: 13}
    - {at: 16, position: [1.9, 1.6, 0.2]}
    - {at: 22}
    - {at: 24, position: [3.4, 1.6, 1.1]}
    - {at: 30}
    - {at: 36, position: [10, 1.6, 1.2], facing: [1, 0, -0.3]}
    - {at: 38, facing: [-0.2, 0, -1]}

timeline:
  - {at: 0, op: update, source: moped, position: [22, 0.6, 6], over: 4.2}
  - {at: 4.2, op: remove, source: moped}
  - {at: 11.0, op: update, name: front door, rotation: [0, 15, 0]}
  - {at: 11.2, op: update, name: front door, rotation: [0, 45, 0]}
  - {at: 11.4, op: update, name: front door, rotation: [0, 75, 0]}
  - {at: 11.6, op: update, name: front door, rotation: [0, 100, 0]}
  - {at: 17.5, op: update, name: front door, rotation: [0, 70, 0]}
  - {at: 17.7, op: update, name: front door, rotation: [0, 35, 0]}
  - {at: 17.9, op: update, name: front door, rotation: [0, 0, 0]}
  # The music box is turned to the wall, and back.
  - {at: 19, op: update, source: music box, facing: [1, 0, -0.6], over: 1}
  - {at: 22, op: update, source: music box, facing: [0, 0, 1], over: 1}
  - {at: 26, op: remove, name: old wall}
  # Everything fades, and leaves the hall ringing.
  - {at: 38, op: update, source: music box, gain_db: -80, over: 3}
  - {at: 38, op: update, source: clock, gain_db: -80, over: 3}
  - {at: 38, op: update, source: fountain, gain_db: -80, over: 3}
  - {at: 38, op: update, source: tap, gain_db: -80, over: 3}
  - {at: 39, op: update, source: chimes, gain_db: -80, over: 2}
