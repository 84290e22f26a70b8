cmake_minimum_required(VERSION 4.0)
project(tarn VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)
include(cmake/module.cmake)

tarn_module(base HOT BATCHES 4 USES fmt::fmt PRIVATE ICU::uc ICU::i18n OpenSSL::Crypto simdjson::simdjson simdutf::simdutf
  ${SODIUM_LIBRARY} ${CMAKE_DL_LIBS})
tarn_module(sql BATCHES 4 USES base)
tarn_module(storage BATCHES 2 USES base)
tarn_module(formats HOT BATCHES 4 USES base storage
  PRIVATE hwy::hwy simdutf::simdutf ICU::uc ZLIB::ZLIB BZip2::BZip2 ${ZSTD_LIBRARY} ${BROTLI_LIBRARY}
    ${BROTLI_ENCODER_LIBRARY} ${LZMA_LIBRARY} ${SNAPPY_LIBRARY} ${ROARING_LIBRARY})
tarn_module(iceberg HOT BATCHES 3 USES formats nlohmann_json::nlohmann_json)
tarn_module(engine HOT BATCHES 3 USES base storage formats iceberg PRIVATE ${DUCKDB_LIBRARY})
# First, because the environment has another Thrift.
target_include_directories(engine SYSTEM BEFORE PRIVATE ${DUCKDB_INCLUDE_DIRS})
tarn_module(catalog BATCHES 2 USES base engine)
tarn_module(sandbox BATCHES 1 USES base)
tarn_module(javascript BATCHES 1 USES sandbox)
tarn_module(python HOT BATCHES 1 USES sandbox storage)
tarn_module(documents BATCHES 1 USES sandbox storage)
tarn_module(plan HOT BATCHES 10 USES sql catalog javascript python documents PRIVATE re2::re2 ICU::uc)
tarn_module(commands BATCHES 8 USES plan PRIVATE OpenSSL::Crypto ${SODIUM_LIBRARY})
tarn_module(services BATCHES 2 USES commands)
tarn_module(server HOT BATCHES 4 USES commands services PRIVATE OpenSSL::SSL)
tarn_module(cli BATCHES 3 USES server PRIVATE CLI11::CLI11 ${EDIT_LIBRARY})
set_source_files_properties(src/server/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # httplib.h is large
target_compile_definitions(plan PRIVATE TARN_VERSION="${PROJECT_VERSION}")
target_compile_definitions(server PRIVATE TARN_VERSION="${PROJECT_VERSION}")
target_compile_definitions(cli PRIVATE TARN_VERSION="${PROJECT_VERSION}")

add_executable(tarn src/cli/main.cpp)
target_link_libraries(tarn PRIVATE cli)

add_subdirectory(tests)
include(cmake/plugins.cmake)
include(cmake/javascript.cmake)
include(cmake/workers.cmake)
include(cmake/console.cmake)
