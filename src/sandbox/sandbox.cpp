#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/plugin.h"
#include "base/remove_tree.h"
#include "base/text.h"
#include "sandbox/launcher/file_rules.h"

namespace tarn::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr auto kSystemPaths = std::to_array<std::string_view>(
    {"/usr", "/lib", "/lib64", "/nix/store", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts", "/etc/localtime",
     "/etc/mime.types", "/etc/os-release", "/var/cache/fontconfig", "/dev/urandom", "/dev/zero", "/proc/cpuinfo",
     "/proc/meminfo", "/sys/devices/system/cpu"});

// Libraries would otherwise set aside address space, and start threads, for every core.
constexpr auto kFixedEnvironment = std::to_array<std::string_view>(
    {"LANG=C.UTF-8", "USER=tarn", "PATH=/usr/bin:/bin", "MALLOC_ARENA_MAX=2", "OMP_NUM_THREADS=1", "OMP_THREAD_LIMIT=1",
     "OPENBLAS_NUM_THREADS=1", "ARROW_DEFAULT_MEMORY_POOL=system", "SNOWFLAKE_DISABLE_PLATFORM_DETECTION=true"});

bool lies_within(const fs::path& inner, const fs::path& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

// A rule covers all below it, so a folder that holds a hidden one is given by its other entries.
void add_readable(const fs::path& path, const Paths& hidden, std::vector<std::string>& arguments) {
  if (std::ranges::contains(hidden, path)) return;
  if (std::ranges::none_of(hidden, [&](const fs::path& secret) { return lies_within(secret, path); })) {
    arguments.insert(arguments.end(), {"--read", path});
    return;
  }
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
    if (!entry.is_symlink(ignored)) add_readable(entry.path(), hidden, arguments);
  }
}

Paths resolved(const Paths& paths) {
  Paths found;
  for (const fs::path& path : paths) {
    std::error_code error;
    fs::path real = fs::canonical(path, error);
    if (!error && !std::ranges::contains(found, real)) found.push_back(std::move(real));
  }
  return found;
}

}  // namespace

Scratch::Scratch(const fs::path& parent) {
  std::error_code ignored;
  fs::create_directories(parent, ignored);
  std::string name = fs::absolute(parent) / "worker-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw system_error("make a folder in", parent.native());
  root_ = name;
  fs::create_directory(work(), ignored);
}

Scratch::~Scratch() { remove_tree(root_); }

std::string Scratch::read(std::string_view name, std::size_t most_bytes) const {
  std::error_code error;
  const std::uint64_t size = fs::file_size(own_file(name), error);
  if (error) return "";
  std::string text(std::min<std::uint64_t>(size, most_bytes), '\0');
  text.resize(FileDescriptor::open(own_file(name), O_RDONLY).read_at(size - text.size(), text));
  return text;
}

Launch Sandbox::confined(std::vector<std::string> arguments, const Paths& readable, const Scratch& scratch) const {
  const bool can_confine = landlock_version() > 0;
  if (!can_confine && !options_.allows_unconfined) {
    throw SqlError(errors::kUnsupported,
                   "This host cannot confine the process that would do this, because its kernel offers no Landlock. To "
                   "run it with all the rights of Tarn itself, start Tarn with --allow-unconfined.");
  }
  const std::string work = scratch.work();
  Launch launch{.arguments = {program_folder() / "tarn-confine", "--memory", std::to_string(options_.memory_bytes),
                              "--work", work, "--confine", can_confine ? "yes" : "no"},
                .environment = {"HOME=" + work, "TMPDIR=" + work},
                .error_file = scratch.own_file(kErrors)};
  launch.environment.insert(launch.environment.end(), kFixedEnvironment.begin(), kFixedEnvironment.end());
  Paths installed(kSystemPaths.begin(), kSystemPaths.end());
  installed.insert(installed.end(), readable.begin(), readable.end());
  for (const char* name : {"LD_LIBRARY_PATH", "TESSDATA_PREFIX"}) {
    if (environment_variable(name).empty()) continue;
    launch.environment.push_back(fmt::format("{}={}", name, environment_variable(name)));
    std::ranges::copy(split_at(environment_variable(name), ':'), std::back_inserter(installed));
  }
  const Paths hidden = resolved(hidden_);
  for (const fs::path& path : resolved(installed)) add_readable(path, hidden, launch.arguments);
  launch.arguments.emplace_back("--");
  std::ranges::move(arguments, std::back_inserter(launch.arguments));
  return launch;
}

std::optional<fs::path> find_program(std::string_view name) {
  for (const std::string& folder : split_at(environment_variable("PATH"), ':')) {
    fs::path path = fs::path(folder) / name;
    if (path.is_absolute() && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace tarn::sandbox
