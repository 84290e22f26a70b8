name: tarn-minio
channels:
  - conda-forge
dependencies:
  - minio-server=2025.01.20.14.49.07
