# tarn-js, which the programs start from beside themselves. Its runtime.js is compiled in as text.
set(worker_dir ${PROJECT_SOURCE_DIR}/src/javascript/worker)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${worker_dir}/runtime.js)
file(READ ${worker_dir}/runtime.js RUNTIME_TEXT)
configure_file(${worker_dir}/runtime_text.h.in worker/runtime_text.h @ONLY)

add_executable(tarn-js ${worker_dir}/main.cpp)
target_include_directories(tarn-js PRIVATE ${PROJECT_BINARY_DIR}/worker)
target_link_libraries(tarn-js PRIVATE $<COMPILE_ONLY:javascript> ${QUICKJS_LIBRARY} m)
target_compile_options(tarn-js PRIVATE $<$<CONFIG:Release>:-O1>)
foreach(program tarn unit_tests sql_tests)
  add_dependencies(${program} tarn-js)
endforeach()
