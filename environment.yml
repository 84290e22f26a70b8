name: tarn
channels:
  - conda-forge
dependencies:
  # Build
  - gxx_linux-64=14
  - cmake=4
  - ninja=1
  - ccache=4
  - mold=2
  - python=3.13
  - pip
  - patchelf=0.19
  # Libraries. The DuckDB version must equal the one in tools/duckdb-source.txt.
  - libduckdb=1.5.1
  - libhwy=1.3
  - simdjson=4.6
  - simdutf=8.2
  - fast_float=8.1
  - fmt=12
  - nlohmann_json=3.12
  - re2=2025.11.05
  - icu=78
  - openssl=3
  - zlib=1.3
  - zstd=1.5
  - bzip2=1.0
  - brotli=1.2
  - snappy=1.2
  - liblzma-devel=5.8
  - orc=2.3
  - cli11=2.7
  - libedit=3.1
  - cpp-httplib=0.43.2
  - jwt-cpp=0.7
  - libsodium=1.0
  - croaring=4
  - quickjs=2025.09.13
  # The clouds' SDKs, each behind a plugin
  - aws-sdk-cpp=1.11
  - azure-storage-blobs-cpp=12
  - azure-identity-cpp=1
  - libgoogle-cloud-storage-devel=3
  - libgoogle-cloud-pubsub-devel=3
  # Tests and benchmarks
  - gtest=1.17
  - pytest=9
  - pexpect=4.9
  - pyarrow=23 # the newest that shares its libraries with Google's headers
  - python-duckdb=1.5.1
  - duckdb-extension-httpfs=1.5.1
  # Linters
  - clang-tools=22.1
  - clang-22=22.1 # for the built-in headers that clang-tidy needs
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
