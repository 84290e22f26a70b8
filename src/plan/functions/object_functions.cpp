// Making and changing OBJECTs.
#include <fmt/format.h>

#include <algorithm>

#include "base/structure.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/semi_structured_functions.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

// Leaves out members whose value is SQL NULL.
void add_object(VariantBuilder& out, const std::vector<VariantMember>& members) {
  out.begin_object();
  for (const VariantMember& member : members) {
    out.key(member.key);
    out.add(member.value);
  }
  out.end_object();
}

std::string encode_object(const std::vector<VariantMember>& members) {
  VariantBuilder object;
  add_object(object, members);
  return object.bytes();
}

ExprPtr key_argument(const FunctionCall& call, std::size_t index) {
  const SqlType& type = call.type(index);
  if (!type.is(TypeId::Text) && !type.is(TypeId::Variant) && !type.is(TypeId::Null)) {
    throw SqlError({2270, "22000"},
                   fmt::format("Function {} does not support {} argument type for keys", call.name, type.sql()));
  }
  return to_text(call.args[index], call.settings());
}

enum class NullValues : std::uint8_t { Drop, Keep };

Kernel object_kernel(NullValues nulls) {
  return {[nulls](std::span<const ColumnView> pairs, std::size_t rows, ColumnWriter& out) {
    VariantBuilder json_null;
    json_null.add_null();
    VariantBuilder object;
    std::vector<VariantMember> members;
    for (std::size_t row = 0; row < rows; ++row) {
      members.clear();
      for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const bool has_value = !pairs[i + 1].is_null(row);
        if (pairs[i].is_null(row) || (!has_value && nulls == NullValues::Drop)) continue;
        members.push_back({pairs[i].get<std::string_view>(row),
                           has_value ? VariantView(pairs[i + 1].get<std::string_view>(row)) : json_null.view()});
      }
      std::ranges::sort(members, {}, &VariantMember::key);
      const auto repeated = std::ranges::adjacent_find(members, {}, &VariantMember::key);
      if (repeated != members.end()) throw errors::duplicate_field_key(repeated->key);
      object.clear();
      add_object(object, members);
      out.set_text(row, object.bytes());
    }
  }};
}

FunctionBinder constructs_object(NullValues nulls) {
  return [nulls](FunctionCall& call) {
    if (call.args.size() % 2 != 0) {
      throw SqlError({938, "22023"},
                     fmt::format("not enough arguments for function [{}]: the last key has no value", call.name));
    }
    Exprs pairs;
    for (std::size_t i = 0; i < call.args.size(); i += 2) {
      pairs.push_back(key_argument(call, i));
      pairs.push_back(cast(call.args[i + 1], SqlType::variant(), call.settings()));
    }
    return call.kernel(SqlType::object(), object_kernel(nulls), std::move(pairs));
  };
}

ExprPtr bind_object_insert(FunctionCall& call) {
  call.default_to(3, boolean_constant(false));
  return call.per_row(SqlType::object(), [](VariantView object, std::optional<std::string_view> key,
                                            std::optional<VariantView> value, bool updates) {
    if (!key) return std::string(object.bytes());
    std::vector<VariantMember> members = object.members();
    auto place = std::ranges::lower_bound(members, *key, {}, &VariantMember::key);
    if (place == members.end() || place->key != *key) {
      place = members.insert(place, {*key});
    } else if (!updates) {
      throw errors::duplicate_field_key(*key);
    }
    place->value = value.value_or(VariantView());
    return encode_object(members);
  });
}

// The keys after the first argument, given one by one or in an array.
ExprPtr listed_keys(const FunctionCall& call) {
  if (!call.has(2) && call.type(1).is_semi_structured()) return cast(call.args[1], SqlType::array(), call.settings());
  Exprs keys;
  for (std::size_t i = 1; i < call.args.size(); ++i) keys.push_back(key_argument(call, i));
  return array_of(std::move(keys), call.settings());
}

FunctionBinder filters_members(ListedKeys action) {
  return [action](FunctionCall& call) {
    return call.kernel(SqlType::object(), member_filter(action), {call.args[0], listed_keys(call)});
  };
}

ExprPtr bind_object_keys(FunctionCall& call) {
  const SqlType type = call.type(0).structure != nullptr ? array_type(SqlType::text()) : SqlType::array();
  return call.per_row(type, [](VariantView object) noexcept {
    VariantBuilder keys;
    keys.begin_array();
    for (const VariantMember& member : object.members()) keys.add_string(member.key);
    keys.end_array();
    return keys.bytes();
  });
}

}  // namespace

Kernel member_filter(ListedKeys action) {
  return row_kernel([action](VariantView object, VariantView keys) {
    std::vector<std::string_view> listed;
    for (const VariantView key : keys.elements()) {
      if (key.tag() == VariantTag::String) listed.push_back(key.text());
    }
    std::ranges::sort(listed);
    std::vector<VariantMember> members = object.members();
    std::erase_if(members, [&](const VariantMember& member) {
      return std::ranges::binary_search(listed, member.key) == (action == ListedKeys::Delete);
    });
    return encode_object(members);
  });
}

void add_object_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"OBJECT_CONSTRUCT"},
                 .arguments = {Any},
                 .optional = 1,
                 .variadic = true,
                 .star = Function::Star::NamesAndColumns,
                 .bind = constructs_object(NullValues::Drop)});
  functions.add({.names = {"OBJECT_CONSTRUCT_KEEP_NULL"},
                 .arguments = {Any},
                 .optional = 1,
                 .variadic = true,
                 .star = Function::Star::NamesAndColumns,
                 .bind = constructs_object(NullValues::Keep)});
  functions.add({.names = {"OBJECT_INSERT"},
                 .arguments = {Object, Text, Variant, Boolean},
                 .optional = 1,
                 .bind = bind_object_insert});
  functions.add({.names = {"OBJECT_DELETE"},
                 .arguments = {Object, Any},
                 .variadic = true,
                 .bind = filters_members(ListedKeys::Delete)});
  functions.add({.names = {"OBJECT_PICK"},
                 .arguments = {Object, Any},
                 .variadic = true,
                 .bind = filters_members(ListedKeys::Pick)});
  functions.add({.names = {"OBJECT_KEYS"}, .arguments = {Object}, .bind = bind_object_keys});
}

}  // namespace tarn::plan
