name: tarn-shells
channels:
  - conda-forge
dependencies:
  - zsh=5.9
  - fish=4
