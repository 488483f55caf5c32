version: 1
materials: {foam: {absorption: [0.1, 0.2, 0.3], loss_db: 5, falloff: linear}}
objects:
  - &a {name: a, box: {min: [0, 0, 0], max: [1, 1, 1]}, material: foam, role: prop, scale: -2}
  - {<<: *a, name: b, rotation: [0, 45, 0], layers: 0x2, solid: no}
  - {name: c, vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles: [[0, 1, 2]]}
  - {name: d, capsule: {radius: 1, half_axis: [0, 1, 0]}}
  - {name: e, hull: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}
reverbs: [{name: r, point: [0, 0, 0], decay_s: 2}]
fields: [{name: f, size: [4, 4], area: {min: [0, 0], max: [8, 8]}, model: polar, rings: 2}]
edits: [{op: paint, name: f, center: [1, 1], to: [5, 5], radius: 2}]
listener: {path: [{at: 0, position: [0, 1, 0], facing: [1, 0, 0]}, {at: 2}]}
timeline: [{at: 1, op: update, name: a, position: [1, 2, 3]}, {at: 2, op: remove, name: b}]
