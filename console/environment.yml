# For npm and the console's linters. The build itself runs only esbuild, which is a native program.
name: tarn-console
channels:
  - conda-forge
dependencies:
  - nodejs=24
