version: 1
plugin_path: [build]
plugins:
  cds_container:
    queries:
      all: grid
