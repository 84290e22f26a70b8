// Libraries that lie beside the program and are loaded on first use, so that they do not slow every start.
#pragma once

#include <filesystem>
#include <string_view>

namespace tarn {

std::filesystem::path program_folder();
// Throws SqlError if it cannot be loaded. `purpose` as in "Reading ORC".
void* plugin_function(std::string_view file, const char* name, std::string_view purpose);

}  // namespace tarn
