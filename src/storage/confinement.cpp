#include "storage/confinement.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <ranges>

#include "base/file_descriptor.h"
#include "base/text.h"

namespace tarn {
namespace {

constexpr int kMostLinks = 40;  // as the kernel allows

struct stat status_of_folder(const std::string& path) {
  struct stat status{};
  if (::stat((path + "/").c_str(), &status) != 0) throw system_error("use the folder", path);
  return status;
}

}  // namespace

// RESOLVE_BENEATH would not do: it can neither leave out a folder nor follow an absolute link that stays inside.
class Confinement::Walk {
 public:
  explicit Walk(const Confinement& confinement) : confinement_(confinement) {}

  int open(const std::string& path, int flags) {
    const int error = follow(path);
    if (error == 0 && is_inside()) return open_last(flags | O_CLOEXEC);
    errno = is_inside() ? error : kOutside;
    return -1;
  }

 private:
  struct Step {
    std::string name;
    FileDescriptor place;
    struct stat status{};
  };

  // Gives an errno, or 0. After a failure, the last step is the one that failed.
  int follow(const std::string& path) {
    if (const int error = enter("/")) return error;
    queue(path);
    while (!names_.empty()) {
      std::string name = std::move(names_.back());
      names_.pop_back();
      if (!S_ISDIR(steps_.back().status.st_mode)) return ENOTDIR;
      if (name == ".." && steps_.size() > 1) steps_.pop_back();
      if (name.empty() || name == "." || name == "..") continue;
      if (const int error = enter(std::move(name))) return error;
    }
    return 0;
  }

  void queue(std::string_view path) {
    if (path.starts_with('/')) steps_.resize(1);
    const auto names = path | std::views::split('/') | std::ranges::to<std::vector<std::string>>();
    names_.insert(names_.end(), names.rbegin(), names.rend());
  }

  int enter(std::string name) {
    const int folder = steps_.empty() ? AT_FDCWD : steps_.back().place.number();
    Step& step = steps_.emplace_back(Step{std::move(name), {}, {}});
    const int number = ::openat(folder, step.name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (number < 0) return errno;
    step.place = FileDescriptor(number, step.name);
    if (::fstat(number, &step.status) != 0) return errno;
    if (!S_ISLNK(step.status.st_mode)) return 0;
    if (++links_ > kMostLinks) return ELOOP;
    std::string target(PATH_MAX, '\0');
    const ssize_t size = ::readlinkat(number, "", target.data(), target.size());
    if (size < 0) return errno;
    target.resize(static_cast<std::size_t>(size));
    steps_.pop_back();
    queue(target);
    return 0;
  }

  bool is_inside() const {
    std::string path;
    for (const Step& step : steps_) {
      if (std::pair(step.status.st_dev, step.status.st_ino) == confinement_.hidden_) return false;
      path += path.empty() ? step.name : step.name + '/';
    }
    return std::ranges::any_of(confinement_.allowed_, [&](const auto& folder) { return path.starts_with(folder); });
  }

  int open_last(int flags) const {
    const Step& last = steps_.back();
    if (S_ISDIR(last.status.st_mode)) return ::openat(last.place.number(), ".", flags);
    return ::openat(steps_[steps_.size() - 2].place.number(), last.name.c_str(), flags | O_NOFOLLOW);
  }

  const Confinement& confinement_;
  std::vector<Step> steps_;         // from the root down
  std::vector<std::string> names_;  // still to follow, the next one last
  int links_ = 0;
};

Confinement::Confinement(const std::vector<std::string>& allowed, const std::string& hidden) {
  const struct stat status = status_of_folder(hidden);
  hidden_ = {status.st_dev, status.st_ino};
  for (const std::string& folder : allowed) {
    if (folder.empty()) throw SqlError(errors::kStorage, "An allowed folder needs a name.");
    status_of_folder(folder);
    allowed_.push_back(std::filesystem::canonical(folder) / "");
  }
}

int Confinement::open(const std::string& path, int flags) const { return Walk(*this).open(path, flags); }

bool Confinement::allows(const std::string& path) const {
  const int number = open(path, O_PATH);
  if (number < 0) return errno != kOutside;
  ::close(number);
  return true;
}

SqlError Confinement::refusal(std::string_view path) {
  return {kRefused, fmt::format("Cannot use '{}': this server uses only local folders that --allow-local or --map "
                                "names. It follows no link out of them, and keeps out of its data directory.",
                                replace_invalid_utf8(path))};
}

}  // namespace tarn
