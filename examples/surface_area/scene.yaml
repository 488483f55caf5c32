# A sphere of radius 5 around [0, 3, 0] holds 16π m² of wood, 4.5π of brick and 6 of glass.
version: 1
objects:
  # A disc of radius 4.
  - {name: floor, material: wood, box: {min: [-50, -10, -40], max: [60, 0, 50]}}
  # Half a disc of radius 3.
  - name: screen
    material: brick
    solid: false
    vertices: [[4, 3, -10], [4, 3, 10], [4, 20, 0]]
    triangles: [[0, 1, 2]]
  # All six faces.
  - name: cube
    material: glass
    box: {min: [0, 0, 0], max: [2, 2, 2]}
    scale: 0.5
    rotation: [10, 20, 30]
    position: [0, 3, 0]
  # In the sphere's bounds, but not in the sphere.
  - {name: lamp, material: metal, box: {min: [-5, 7, -5], max: [-4, 8, -4]}}
