#include "plan/structured.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/row_kernel.h"

namespace tarn::plan {
namespace {

using Kind = Structure::Kind;

ExprPtr array_element(const ExprPtr& array, const ExprPtr& index, const Settings& settings) {
  if (!index->type.is_numeric() && !index->type.is(TypeId::Variant) && !index->type.is(TypeId::Null)) {
    throw errors::invalid_argument_types("GET", {array, index});
  }
  const auto body = [](VariantView from, std::int64_t position) {
    if (position < 0 || std::cmp_greater_equal(position, from.size())) {
      throw SqlError(
          errors::kInvalidArgument,
          fmt::format("Index {} is out of bounds for a structured ARRAY of size {}.", position, from.size()));
    }
    return from.at(position);
  };
  return kernel_call(SqlType::variant(), "array element", row_kernel(body),
                     {array, cast(index, SqlType::number(18, 0), settings)});
}

ExprPtr member(const ExprPtr& object, const ExprPtr& key) {
  const auto body = [](VariantView from, std::string_view name) noexcept { return from.get(name); };
  return kernel_call(SqlType::variant(), "member", row_kernel(body), {object, key});
}

const Structure::Part& named_field(const ExprPtr& object, const ExprPtr& key) {
  if (!key->type.is(TypeId::Text)) throw errors::invalid_argument_types("GET", {object, key});
  const Value* name = constant_value(*key);
  if (name == nullptr || name->is_null()) throw errors::not_constant("The key of a structured OBJECT");
  if (const Structure::Part* field = object->type.structure->field(name->as_bytes())) return *field;
  throw SqlError({93201, "23001"},
                 fmt::format("Function GET: expected structured object to contain field {} but it did not.",
                             abbreviate(name->as_bytes())));
}

// Stricter than for plain values: text, for one, never becomes a number.
bool are_coercible(const SqlType& left, const SqlType& right) {
  if (left.structure == nullptr && right.structure == nullptr) {
    return left.id == right.id || (left.is_numeric() && right.is_numeric()) || (left.has_zone() && right.has_zone());
  }
  return left.structure != nullptr && is_structured(right, left.structure->kind) &&
         std::ranges::equal(left.structure->parts, right.structure->parts,
                            [](const Structure::Part& one, const Structure::Part& other) {
                              return one.name == other.name && are_coercible(one.type, other.type);
                            });
}

}  // namespace

ExprPtr as_declared_part(const ExprPtr& part, const SqlType& type, const Settings& settings) {
  if (type.structure == nullptr) return cast(part, type, settings);
  // It was checked with the whole, so a cast would only copy it slowly.
  const auto body = [](VariantView value) noexcept { return value.tag() == VariantTag::Null ? VariantView() : value; };
  return kernel_call(type, "declared part", row_kernel(body), {part});
}

ExprPtr structured_subscript(const ExprPtr& container, const ExprPtr& key, const Settings& settings) {
  const Structure& structure = *container->type.structure;
  if (structure.kind == Kind::Object) {
    const SqlType& type = named_field(container, key).type;
    return as_declared_part(member(container, key), type, settings);
  }
  const SqlType& type = structure.element().type;
  if (structure.kind == Kind::Array) return as_declared_part(array_element(container, key, settings), type, settings);
  const ExprPtr text = map_key_text(structure, key, settings);
  if (!text) throw errors::invalid_argument_types("GET", {container, key});
  return as_declared_part(member(container, text), type, settings);
}

ExprPtr map_key_text(const Structure& map, const ExprPtr& key, const Settings& settings) {
  const SqlType& type = key->type;
  if (type.is(TypeId::Null) || type.is(TypeId::Variant)) return to_text(key, settings);
  if (map.key().type.is(TypeId::Text)) return type.is(TypeId::Text) ? key : nullptr;
  // A VARIANT drops the zeros of 1.0.
  return type.is_numeric() ? to_text(cast(key, SqlType::variant(), settings), settings) : nullptr;
}

SqlType common_structured_type(const SqlType& left, const SqlType& right) {
  if (!are_coercible(left, right)) throw errors::incompatible_types(left, right);
  Structure common = *left.structure;
  for (std::size_t i = 0; i < common.parts.size(); ++i) {
    const Structure::Part& other = right.structure->parts[i];
    common.parts[i].type = common_type(common.parts[i].type, other.type);
    common.parts[i].not_null &= other.not_null;
  }
  return structured_type(std::move(common));
}

}  // namespace tarn::plan
