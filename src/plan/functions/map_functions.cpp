// The functions of a MAP.

#include <algorithm>

#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/semi_structured_functions.h"
#include "plan/operators.h"
#include "plan/structured.h"

namespace tarn::plan {
namespace {

const Structure& map_argument(const FunctionCall& call, std::size_t index) {
  if (!is_structured(call.type(index), Structure::Kind::Map)) throw call.invalid_types();
  return *call.type(index).structure;
}

ExprPtr key_argument(const FunctionCall& call, std::size_t index, const Structure& map) {
  ExprPtr text = map_key_text(map, call.args[index], call.settings());
  if (!text) throw call.invalid_types();
  return text;
}

// Of two entries with one key, the later stays.
std::string encode_map(const std::vector<VariantMember>& entries) {
  VariantBuilder map;
  map.begin_object();
  for (const auto& [key, value] : entries) {
    map.key(key);
    value.is_sql_null() ? map.add_null() : map.add(value);
  }
  map.end_object(DuplicateKeys::KeepLast);
  return map.bytes();
}

ExprPtr bind_map_keys(FunctionCall& call) {
  const SqlType& key = map_argument(call, 0).key().type;
  return call.per_row(array_type(key), [are_texts = key.is(TypeId::Text)](VariantView map) noexcept {
    VariantBuilder keys;
    keys.begin_array();
    for (const VariantMember& entry : map.members()) {
      are_texts ? keys.add_string(entry.key) : keys.add_decimal({parse_decimal(entry.key, 0).value_or(0), 0});
    }
    keys.end_array();
    return keys.bytes();
  });
}

ExprPtr bind_map_size(FunctionCall& call) {
  map_argument(call, 0);
  return call.per_row(SqlType::number(9, 0), [](VariantView map) noexcept { return map.size(); });
}

ExprPtr bind_map_contains_key(FunctionCall& call) {
  const auto contains = [](std::string_view key, VariantView map) noexcept { return !map.get(key).is_sql_null(); };
  return call.per_row(SqlType::boolean(), contains, {key_argument(call, 0, map_argument(call, 1)), call.args[1]});
}

ExprPtr bind_map_cat(FunctionCall& call) {
  const std::size_t typed = call.type(0).is(TypeId::Null) ? 1 : 0;
  map_argument(call, typed);
  common_type(call.type(0), call.type(1));  // throws unless one can be coerced to the other
  const auto concatenate = [](VariantView first, VariantView second) {
    std::vector<VariantMember> entries = first.members();
    std::ranges::copy(second.members(), std::back_inserter(entries));
    return encode_map(entries);
  };
  const SqlType& type = call.type(typed);
  return call.per_row(type, concatenate,
                      {cast(call.args[0], type, call.settings()), cast(call.args[1], type, call.settings())});
}

ExprPtr bind_map_insert(FunctionCall& call) {
  call.default_to(3, boolean_constant(false));
  const Structure& map = map_argument(call, 0);
  const Settings& settings = call.settings();
  const auto insert = [](VariantView from, std::optional<std::string_view> key, std::optional<VariantView> value,
                         bool updates) {
    if (!key) return std::string(from.bytes());
    if (!updates && !from.get(*key).is_sql_null()) throw errors::duplicate_field_key(*key);
    std::vector<VariantMember> entries = from.members();
    entries.push_back({*key, value.value_or(VariantView())});
    return encode_map(entries);
  };
  const ExprPtr value = cast(cast(call.args[2], map.element().type, settings), SqlType::variant(), settings);
  const ExprPtr unchecked =
      call.per_row(SqlType::object(), insert, {call.args[0], key_argument(call, 1, map), value, call.args[3]});
  return cast(unchecked, call.type(0), settings);
}

// The keys after the first argument, given one by one or in an array, as an array of their texts.
ExprPtr listed_keys(const FunctionCall& call) {
  const Structure& map = map_argument(call, 0);
  const Settings& settings = call.settings();
  if (!call.has(2) && call.type(1).is(TypeId::Array)) {
    return cast(cast(call.args[1], SqlType::array(), settings), array_type(SqlType::text()), settings);
  }
  Exprs keys;
  for (std::size_t i = 1; i < call.args.size(); ++i) keys.push_back(key_argument(call, i, map));
  return array_of(std::move(keys), settings);
}

FunctionBinder filters_entries(ListedKeys action) {
  return [action](FunctionCall& call) {
    return call.kernel(call.type(0), member_filter(action), {call.args[0], listed_keys(call)});
  };
}

}  // namespace

void add_map_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"MAP_KEYS"}, .arguments = {Any}, .bind = bind_map_keys});
  functions.add({.names = {"MAP_SIZE"}, .arguments = {Any}, .bind = bind_map_size});
  functions.add({.names = {"MAP_CONTAINS_KEY"}, .arguments = {Any, Any}, .bind = bind_map_contains_key});
  functions.add({.names = {"MAP_CAT"}, .arguments = {Any, Any}, .bind = bind_map_cat});
  functions.add(
      {.names = {"MAP_INSERT"}, .arguments = {Any, Any, Any, Boolean}, .optional = 1, .bind = bind_map_insert});
  functions.add({.names = {"MAP_DELETE"},
                 .arguments = {Any, Any},
                 .variadic = true,
                 .bind = filters_entries(ListedKeys::Delete)});
  functions.add(
      {.names = {"MAP_PICK"}, .arguments = {Any, Any}, .variadic = true, .bind = filters_entries(ListedKeys::Pick)});
}

}  // namespace tarn::plan
