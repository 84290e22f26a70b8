#include "iceberg/json.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kDeepestJson = 400;

// The library copies and prints by recursion.
void check_depth(std::string_view text) {
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (c == '\\') ++i;
    if (in_string) continue;
    if ((c == '[' || c == '{') && ++depth > kDeepestJson)
      throw SqlError(errors::kLimitExceeded, fmt::format("The JSON nests deeper than {} levels.", kDeepestJson));
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
}

std::int64_t as_int64(const Json& value, std::string_view key) {
  // Some writers draw a snapshot's id from all 64 bits.
  const bool is_too_large =
      value.is_number_unsigned() && value.get<std::uint64_t>() > INT64_MAX && !key.ends_with("snapshot-id");
  if (!value.is_number_integer() || is_too_large) throw bad_member(key);
  return value.get<std::int64_t>();
}

}  // namespace

Json parse_document(std::string_view text) {
  check_depth(text);
  Json document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) throw SqlError(kBadTable, "It is not JSON.");
  return document;
}

std::string print_document(const Json& document) {
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

const Json& list_in(const Json& object, std::string_view key) {
  static const Json empty = Json::array();
  const Json& value = member(object, key);
  if (!value.is_null() && !value.is_array()) throw bad_member(key);
  return value.is_null() ? empty : value;
}

std::optional<std::int64_t> optional_integer(const Json& object, std::string_view key) {
  const Json& value = member(object, key);
  return value.is_null() ? std::nullopt : std::optional(as_int64(value, key));
}

std::int64_t integer_in(const Json& object, std::string_view key) { return as_int64(member(object, key), key); }

int id_in(const Json& object, std::string_view key, std::optional<int> otherwise) {
  if (otherwise && member(object, key).is_null()) return *otherwise;
  const std::int64_t id = integer_in(object, key);
  if (!std::in_range<int>(id)) throw bad_member(key);
  return static_cast<int>(id);
}

std::string text_in(const Json& object, std::string_view key, const std::optional<std::string>& otherwise) {
  const Json& value = member(object, key);
  if (value.is_null() && otherwise) return *otherwise;
  if (!value.is_string()) throw bad_member(key);
  return value.get<std::string>();
}

std::vector<std::string> texts_in(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& value : list_in(object, key)) {
    if (!value.is_string()) throw bad_member(key);
    texts.push_back(value.get<std::string>());
  }
  return texts;
}

std::vector<std::int64_t> integers_in(const Json& object, std::string_view key) {
  std::vector<std::int64_t> integers;
  for (const Json& value : list_in(object, key)) integers.push_back(as_int64(value, key));
  return integers;
}

Properties properties_in(const Json& object, std::string_view key) {
  const Json& members = member(object, key);
  if (!members.is_null() && !members.is_object()) throw bad_member(key);
  Properties properties;
  for (const auto& [name, value] : members.items()) {
    if (!value.is_null()) properties[name] = value.is_string() ? value.get<std::string>() : print_document(value);
  }
  return properties;
}

}  // namespace tarn::iceberg
