name: tarn-trino
channels:
  - conda-forge
dependencies:
  - trino-server=434
