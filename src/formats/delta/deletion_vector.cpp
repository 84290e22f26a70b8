#include "formats/delta/deletion_vector.h"

#include "base/digest.h"
#include "formats/delta/members.h"
#include "formats/delta/paths.h"
#include "formats/row_bitmap.h"

namespace tarn::delta {
namespace {

constexpr std::size_t kUuidCharacters = 20;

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
    const auto inner = unframe_row_bitmap(framed);
    require(inner.has_value(), inner.error_or(""));
    bytes = *inner;
  }
  auto rows = read_row_bitmap(bytes, row_count);
  require(rows.has_value(), rows.error_or(""));
  return std::move(*rows);
}

}  // namespace tarn::delta
