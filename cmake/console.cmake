# The web console: esbuild bundles console/, and the assembler puts the result in the server.
set(console_source ${PROJECT_SOURCE_DIR}/console)
set(console_output ${PROJECT_BINARY_DIR}/console)
file(GLOB_RECURSE console_inputs CONFIGURE_DEPENDS ${console_source}/src/*.ts ${console_source}/styles/*.css)
file(MAKE_DIRECTORY ${console_output})

# tools/package/licences.py reads inputs.json, whose paths start at the working directory.
add_custom_command(OUTPUT ${console_output}/files.o
  BYPRODUCTS ${console_output}/console.js ${console_output}/console.css ${console_output}/inputs.json
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${CONSOLE_MODULES} ${CONSOLE_MODULES}/@esbuild/linux-x64/bin/esbuild
    console=${console_source}/src/main.ts console=${console_source}/styles/main.css
    --bundle --minify --target=es2023 --log-level=warning --outdir=. --metafile=inputs.json
  COMMAND ${CMAKE_CXX_COMPILER} -c -I${console_source} ${console_source}/files.s -o files.o
  DEPENDS ${console_inputs} ${console_source}/files.s ${console_source}/index.html ${console_source}/icon.svg
    ${console_source}/package-lock.json ${console_source}/tsconfig.json
  WORKING_DIRECTORY ${console_output}
  COMMENT "Bundling the console"
  VERBATIM)
target_sources(server PRIVATE ${console_output}/files.o)
