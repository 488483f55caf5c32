version: 1
plugin_path: [build, ../grid/build]
plugins:
  surface_area: {}
  cds_container:
    queries:
      all: bvh
