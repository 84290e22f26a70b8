#include "base/plugin.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.h"

namespace tarn {

std::filesystem::path program_folder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

void* plugin_function(std::string_view file, const char* name, std::string_view purpose) {
  void* plugin = dlopen((program_folder() / file).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* function = plugin != nullptr ? dlsym(plugin, name) : nullptr;
  if (function == nullptr)
    throw SqlError(errors::kUnsupported, fmt::format("{} needs {} beside the program: {}", purpose, file, dlerror()));
  return function;
}

}  // namespace tarn
