#include "storage/local_files.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "base/binary_text.h"
#include "base/calendar.h"

namespace tarn::local_files {

bool is_plain_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && !name.starts_with(kUnfinishedPrefix);
}

bool is_plain_key(std::string_view key) {
  return !key.empty() && !key.contains('\0') && std::ranges::all_of(key | std::views::split('/'), [](auto part) {
    return is_plain_name(std::string_view(part));
  });
}

bool is_absent(int error) { return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG; }

// File systems hold times that 64 bits of nanoseconds do not.
std::int64_t to_nanos(const timespec& time) {
  constexpr std::int64_t kMostSeconds = INT64_MAX / kNanosPerSecond - 1;
  return std::clamp<std::int64_t>(time.tv_sec, -kMostSeconds, kMostSeconds) * kNanosPerSecond + time.tv_nsec;
}

// The change time is in the ETag so that a refresh sees a rewrite that kept the size and modification time.
void describe(ObjectInfo& file, const struct stat& status, const Paths& paths) {
  const auto size = static_cast<std::uint64_t>(status.st_size);
  const std::int64_t modified = to_nanos(status.st_mtim);
  // The key is mixed in because files written within one tick of the clock have the same times.
  std::uint64_t mixed = static_cast<std::uint64_t>(modified) ^ (size * 0x9E3779B97F4A7C15);
  for (const char c : file.key) mixed = (mixed ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  const auto changed = static_cast<std::uint64_t>(paths.is_own_folder ? modified : to_nanos(status.st_ctim));
  const std::array digits{std::byteswap(mixed), std::byteswap(changed)};
  file.size = size;
  file.modified_nanos = modified;
  file.etag = to_hex({reinterpret_cast<const char*>(digits.data()), sizeof digits});
}

}  // namespace tarn::local_files
