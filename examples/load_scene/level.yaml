# `atrium view level.yaml` opens this in the viewer, which can edit and save it.
version: 1
materials:
  oak: {absorption: 0.1, loss_db: [31, 31, 43], thickness: 0.05}
objects:
  - {name: door, box: {min: [2, 0, 0], max: [2.05, 2, 1]}, material: oak}
  - {name: wall, box: {min: [6, 0, -3], max: [6.2, 3, 4]}, material: brick}
listener: {position: [0, 1.5, 0.5], facing: [1, 0, 0]}
timeline:
  - {at: 1, op: update, name: door, position: [0, 0, 1]}
