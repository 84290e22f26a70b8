#include "formats/orc/plugin.h"

#include <cstdlib>
#include <filesystem>

#include "base/plugin.h"

namespace tarn::orc {
namespace {

// liborc needs the rules of the writer's time zone, and takes their folder only from the environment. That is safe to
// change only before there are threads.
[[gnu::constructor]] void offer_zone_rules() {
  const std::filesystem::path folder = program_folder() / "zoneinfo";
  std::error_code ignored;
  if (folder.is_absolute() && std::filesystem::is_directory(folder, ignored)) setenv("TZDIR", folder.c_str(), 0);
}

}  // namespace

std::unique_ptr<File> open_with_plugin(const Input& input) {
  static const auto open = reinterpret_cast<decltype(&tarn_open_orc_file)>(
      plugin_function("tarn-orc.so", "tarn_open_orc_file", "Reading ORC"));
  std::unique_ptr<File> file;
  open(input, file);
  return file;
}

}  // namespace tarn::orc
