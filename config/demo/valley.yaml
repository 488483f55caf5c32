# A run over a ridge, across a river, and into a hut in a wood, while a fire spreads nearby.
# atrium-demo writes this file, its maps and its sounds into one folder. Paint on river.png or
# wood.png there, and then try
#   atrium listen valley.yaml
#   atrium map valley.yaml -o valley.png --at 20
version: 1

materials:
  logs: {absorption: [0.25, 0.3, 0.3], loss_db: [22, 32, 42], thickness: 0.2}

objects:
  - {name: ground, terrain: valley.r16, size: [161, 121], spacing: 2, height_scale: 0.002, material: grass}
  - &hut {name: roof, box: {min: [-3.2, 2.5, -2.7], max: [3.2, 2.7, 2.7]}, position: [214, 7, 172], material: logs}
  - {<<: *hut, name: east wall, box: {min: [3, -0.2, -2.7], max: [3.2, 2.5, 2.7]}}
  - {<<: *hut, name: west wall, box: {min: [-3.2, -0.2, -2.7], max: [-3, 2.5, 2.7]}}
  - {<<: *hut, name: back wall, box: {min: [-3, -0.2, 2.5], max: [3, 2.5, 2.7]}}
  - {<<: *hut, name: front west, box: {min: [-3, -0.2, -2.7], max: [-0.5, 2.5, -2.5]}}
  - {<<: *hut, name: front east, box: {min: [0.5, -0.2, -2.7], max: [3, 2.5, -2.5]}}
  - {<<: *hut, name: lintel, box: {min: [-0.5, 2, -2.7], max: [0.5, 2.5, -2.5]}}

fields:
  - {name: river, map: river.png, area: &valley {min: [0, 0], max: [320, 240]}, sound: river.wav, gain_db: 16}
  - {name: wood, map: wood.png, area: *valley, sound: birds.wav, gain_db: 0, height: 5, range: 150}
  - {name: fire, size: [320, 240], area: *valley, sound: fire.wav, gain_db: 20, voices: 4}

listener:
  above_ground: 1.6
  path:
    - {at: 0, position: [146, 0, 42], facing: [0.2, 0, 1]}
    - {at: 2}
    - {at: 10, position: [154, 0, 66]}
    - {at: 20, position: [170, 0, 106]}
    - {at: 24, position: [176, 0, 116], facing: [0.6, 0, 1]}
    - {at: 36, position: [214, 0, 160], facing: [0, 0, 1]}
    - {at: 42, position: [214, 0, 171]}
    - {at: 45, position: [215.5, 0, 173], facing: [0, 0, -1]}
    - {at: 49}

timeline:
  - {at: 27, op: paint, name: fire, center: [232, 144], radius: 2}
  - {at: 29, op: paint, name: fire, center: [232, 144], radius: 4}
  - {at: 31, op: paint, name: fire, center: [232, 144], to: [240, 146], radius: 5}
  - {at: 33, op: paint, name: fire, center: [232, 144], to: [250, 147], radius: 6}
