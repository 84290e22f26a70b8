// The members of the log's JSON objects. A checkpoint's rows are read into the same form.
#pragma once

#include <fmt/format.h>

#include "base/error.h"
#include "base/variant.h"

namespace tarn::delta {

inline constexpr ErrorKind kBadTable{100112, "22000"};
inline constexpr ErrorKind kNoSuchVersion{707, "02000"};

inline SqlError bad_member(std::string_view key) {
  return {kBadTable, fmt::format("Its '{}' is missing or malformed.", key)};
}

inline bool is_absent(VariantView value) { return value.tag() <= VariantTag::Null; }

inline std::string_view text_or_empty(VariantView value) {
  return value.tag() == VariantTag::String ? value.text() : std::string_view();
}

inline std::string required_text(VariantView object, std::string_view key) {
  const std::string_view text = text_or_empty(object.get(key));
  if (text.empty()) throw bad_member(key);
  return std::string(text);
}

// It may be absent.
inline VariantView member_of_kind(VariantView object, std::string_view key, VariantTag kind) {
  const VariantView member = object.get(key);
  if (!is_absent(member) && member.tag() != kind) throw bad_member(key);
  return member;
}

inline std::uint64_t required_count(VariantView object, std::string_view key) {
  const std::optional<std::int64_t> count = integer_in(object.get(key));
  if (!count || *count < 0) throw bad_member(key);
  return static_cast<std::uint64_t>(*count);
}

}  // namespace tarn::delta
