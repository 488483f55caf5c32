# What a world uses when it is given no configuration. One that has no `queries` section also gets
# these bindings and structures. See docs/configuration.md.
version: 1
plugins:
  cds_container:
    structures:
      bvh: {}
      octree: {}
    queries:
      RayShooting: bvh
      OcclusionRay: bvh
      Collision: bvh
      Proximity: bvh
      Visibility: bvh
      RegionLookup: octree
      ApertureSearch: octree
