#include "formats/delta/deletion_vector.h"

#include <roaring/roaring64.h>
#include <zlib.h>

#include <bit>
#include <cstring>

#include "base/binary_text.h"
#include "formats/delta/members.h"
#include "formats/delta/paths.h"

namespace tarn::delta {
namespace {

constexpr std::uint32_t kBitmapMagic = 1681511377;
constexpr std::size_t kUuidCharacters = 20;
constexpr std::uint64_t kMostDeletedRows = 250'000'000;

std::optional<std::string> from_z85(std::string_view text) {
  constexpr std::string_view kDigits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  if (text.size() % 5 != 0 || text.find_first_not_of(kDigits) != std::string_view::npos) return std::nullopt;
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    std::uint32_t group = 0;
    for (const char digit : text.substr(0, 5)) group = group * 85 + static_cast<std::uint32_t>(kDigits.find(digit));
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(group >> shift);
  }
  return bytes;
}

// An optional folder, and then a UUID.
std::string relative_vector_path(std::string_view written) {
  const std::string_view folder = written.substr(0, written.size() - std::min(written.size(), kUuidCharacters));
  const std::optional<std::string> uuid = from_z85(written.substr(folder.size()));
  if (!uuid || uuid->size() != 16) throw bad_member("pathOrInlineDv");
  return fmt::format("{}{}deletion_vector_{}.bin", folder, folder.empty() ? "" : "/", uuid_text(*uuid));
}

std::uint32_t little_endian_word(std::string_view bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

}  // namespace

std::string DeletionVector::id_of(VariantView descriptor) {
  // In a checkpoint, some writers give a file that has none a descriptor of empty members.
  if (text_or_empty(descriptor.get("storageType")).empty() && text_or_empty(descriptor.get("pathOrInlineDv")).empty())
    return "";
  const std::optional<std::int64_t> offset = integer_in(descriptor.get("offset"));
  return required_text(descriptor, "storageType") + required_text(descriptor, "pathOrInlineDv") +
         (offset ? fmt::format(" {}", *offset) : "");
}

DeletionVector DeletionVector::of_action(VariantView descriptor, const std::string& root, const ObjectStore& store) {
  DeletionVector vector{.id = id_of(descriptor),
                        .size = required_count(descriptor, "sizeInBytes"),
                        .row_count = required_count(descriptor, "cardinality")};
  const std::string storage = required_text(descriptor, "storageType");
  if (storage == "i") return vector;
  if (storage != "u" && storage != "p") throw bad_member("storageType");
  const std::string written = required_text(descriptor, "pathOrInlineDv");
  const std::optional<std::string> key =
      key_of_path(storage == "u" ? relative_vector_path(written) : written, root, store);
  if (!key) throw outside_stage(written);
  vector.file.key = *key;
  // The first byte of a file is its version.
  vector.offset = is_absent(descriptor.get("offset")) ? 1 : required_count(descriptor, "offset");
  return vector;
}

std::vector<std::uint64_t> DeletionVector::read(const ObjectStore& store, std::string_view data_key) const {
  const auto require = [&](bool holds, std::string_view fault) {
    if (holds) return;
    throw SqlError(kBadTable, fmt::format("The deletion vector of '{}', in {}, is damaged: {}.", data_key,
                                          file.key.empty() ? "the Delta log" : "the file '" + file.key + "'", fault));
  };
  std::string bytes;
  if (file.key.empty()) {
    bytes = from_z85(std::string_view(id).substr(1, id.find(' ') - 1)).value_or("");
    require(size <= bytes.size(), "it is cut short");
    bytes.resize(size);
  } else {
    require(offset <= file.size && size + 8 <= file.size - offset, "the file is cut short");
    std::string framed(size + 8, '\0');
    store.open(file)->read(offset, framed);
    bytes = framed.substr(4, size);
    require(std::byteswap(little_endian_word(framed)) == size, "its size is not that of the log");
    require(std::byteswap(little_endian_word(framed.substr(size + 4))) ==
                crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()),
            "its checksum is wrong");
  }
  require(size >= 4 && little_endian_word(bytes) == kBitmapMagic, "it is no Roaring bitmap");
  const std::unique_ptr<roaring64_bitmap_t, void (*)(roaring64_bitmap_t*)> bitmap(
      roaring64_bitmap_portable_deserialize_safe(bytes.data() + 4, size - 4), roaring64_bitmap_free);
  const char* reason = nullptr;
  require(bitmap && roaring64_bitmap_internal_validate(bitmap.get(), &reason), "its bitmap is malformed");
  require(roaring64_bitmap_get_cardinality(bitmap.get()) == row_count, "its count of rows is not that of the log");
  if (row_count > kMostDeletedRows) {
    throw SqlError(errors::kLimitExceeded,
                   fmt::format("The deletion vector of '{}' has over {} rows.", data_key, kMostDeletedRows));
  }
  std::vector<std::uint64_t> rows(row_count);
  roaring64_bitmap_to_uint64_array(bitmap.get(), rows.data());
  return rows;
}

}  // namespace tarn::delta
