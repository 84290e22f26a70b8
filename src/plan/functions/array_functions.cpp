// Making, searching and changing ARRAYs. Elements compare as VARIANTs do, and a SQL NULL among them equals another.
#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/cast.h"
#include "plan/coercion.h"
#include "plan/functions/semi_structured_functions.h"
#include "plan/operators.h"
#include "plan/structured.h"

namespace tarn::plan {
namespace {

using Elements = std::vector<VariantView>;
using MaybeVariant = std::optional<VariantView>;

constexpr SqlType kIndexType = SqlType::number(9, 0);

// `keeps` sees each element once, in order.
std::string keep_elements(VariantView array, auto keeps) {
  Elements kept;
  for (const VariantView element : array.elements()) {
    if (keeps(element)) kept.push_back(element);
  }
  return encode_array(kept);
}

bool are_equal(VariantView left, VariantView right) {
  // Strings and integers, the usual elements, have one encoding each.
  const auto is_plain = [](VariantView v) { return v.tag() == VariantTag::String || v.tag() == VariantTag::Integer; };
  if (is_plain(left) && is_plain(right)) return left.bytes() == right.bytes();
  return variant_sort_key(left) == variant_sort_key(right);
}

std::optional<std::int64_t> position_in(VariantView array, MaybeVariant value) {
  const Elements elements = array.elements();
  const auto found = std::ranges::find_if(
      elements, [wanted = value.value_or(VariantView())](VariantView element) { return are_equal(element, wanted); });
  return found == elements.end() ? std::nullopt : std::optional(found - elements.begin());
}

constexpr auto array_position = [](MaybeVariant value, VariantView array) noexcept {
  return position_in(array, value);
};

constexpr auto array_contains = [](MaybeVariant value, VariantView array) noexcept -> std::optional<bool> {
  if (position_in(array, value)) return true;
  return value ? std::optional(false) : std::nullopt;
};

ExprPtr bind_array_construct(FunctionCall& call) { return array_of(call.args, call.settings()); }

ExprPtr bind_array_construct_compact(FunctionCall& call) {
  const auto compact = [](VariantView array) noexcept {
    return keep_elements(array, [](VariantView element) { return !element.is_sql_null(); });
  };
  return call.per_row(SqlType::array(), compact, {bind_array_construct(call)});
}

// A VARIANT that holds no array has no size, where other functions would wrap it in one.
ExprPtr bind_array_size(FunctionCall& call) {
  if (!call.type(0).is(TypeId::Array) && !call.type(0).is(TypeId::Variant) && !call.type(0).is(TypeId::Null)) {
    throw call.invalid_types();
  }
  const auto size = [](VariantView value) noexcept {
    return value.tag() == VariantTag::Array ? std::optional(value.size()) : std::nullopt;
  };
  const bool is_untyped = call.type(0).is(TypeId::Null);
  return call.per_row(kIndexType, size,
                      {is_untyped ? cast(call.args[0], SqlType::array(), call.settings()) : call.args[0]});
}

constexpr auto array_append = [](VariantView array, MaybeVariant value) {
  Elements elements = array.elements();
  elements.push_back(value.value_or(VariantView()));
  return encode_array(elements);
};

constexpr auto array_prepend = [](VariantView array, MaybeVariant value) {
  Elements elements = array.elements();
  elements.insert(elements.begin(), value.value_or(VariantView()));
  return encode_array(elements);
};

void append_elements(Elements& elements, VariantView array) {
  std::ranges::copy(array.elements(), std::back_inserter(elements));
}

constexpr auto array_cat = [](VariantView left, VariantView right) {
  Elements elements = left.elements();
  append_elements(elements, right);
  return encode_array(elements);
};

constexpr auto array_flatten = [](VariantView arrays) -> std::optional<std::string> {
  Elements elements;
  for (const VariantView array : arrays.elements()) {
    if (array.is_sql_null()) return std::nullopt;
    if (array.tag() != VariantTag::Array) {
      throw SqlError({100107, "22000"}, "Not an array: 'Input argument to ARRAY_FLATTEN is not an array of arrays'");
    }
    append_elements(elements, array);
  }
  return encode_array(elements);
};

constexpr auto array_slice = [](VariantView array, std::int64_t from, std::int64_t to) noexcept {
  const Elements elements = array.elements();
  const std::int64_t size = std::ssize(elements);
  const auto place = [size](std::int64_t index) {
    return std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
  };
  return encode_array(std::span(elements).subspan(place(from), std::max<std::int64_t>(place(to) - place(from), 0)));
};

constexpr auto array_compact = [](VariantView array) noexcept {
  return keep_elements(array,
                       [](VariantView element) { return !element.is_sql_null() && element.tag() != VariantTag::Null; });
};

constexpr auto array_remove = [](VariantView array, VariantView value) noexcept {
  return keep_elements(array, [&](VariantView element) { return !are_equal(element, value); });
};

constexpr auto array_distinct = [](VariantView array) noexcept {
  std::unordered_set<std::string> seen;
  return keep_elements(array, [&](VariantView element) { return seen.insert(variant_sort_key(element)).second; });
};

std::unordered_map<std::string, std::int64_t> count_elements(VariantView array) {
  std::unordered_map<std::string, std::int64_t> counts;
  for (const VariantView element : array.elements()) ++counts[variant_sort_key(element)];
  return counts;
}

// Each value as often as the array that has fewer of it.
constexpr auto array_intersection = [](VariantView left, VariantView right) noexcept {
  auto unmatched = count_elements(right);
  return keep_elements(left, [&](VariantView element) { return unmatched[variant_sort_key(element)]-- > 0; });
};

constexpr auto arrays_overlap = [](VariantView left, VariantView right) noexcept {
  const auto counts = count_elements(right);
  return std::ranges::any_of(left.elements(),
                             [&](VariantView element) { return counts.contains(variant_sort_key(element)); });
};

struct KeyedElement {
  std::string key;
  VariantView value;
};

// Without the SQL NULLs.
std::vector<KeyedElement> with_sort_keys(VariantView array) {
  std::vector<KeyedElement> keyed;
  for (const VariantView element : array.elements()) {
    if (!element.is_sql_null()) keyed.push_back({variant_sort_key(element), element});
  }
  return keyed;
}

ExprPtr bind_array_sort(FunctionCall& call) {
  call.default_to(1, boolean_constant(true));
  const bool places_nulls = call.has(2);
  call.default_to(2, boolean_constant(false));
  return call.per_row(SqlType::array(), [places_nulls](VariantView array, bool ascending, bool nulls_first) noexcept {
    std::vector<KeyedElement> keyed = with_sort_keys(array);
    std::ranges::stable_sort(keyed, [ascending](const KeyedElement& left, const KeyedElement& right) {
      return ascending ? left.key < right.key : right.key < left.key;
    });
    Elements sorted(array.size());
    const std::size_t leading_nulls = (places_nulls ? nulls_first : !ascending) ? sorted.size() - keyed.size() : 0;
    for (std::size_t i = 0; i < keyed.size(); ++i) sorted[leading_nulls + i] = keyed[i].value;
    return encode_array(sorted);
  });
}

constexpr auto array_min = [](VariantView array) noexcept {
  const std::vector<KeyedElement> keyed = with_sort_keys(array);
  return keyed.empty() ? VariantView() : std::ranges::min_element(keyed, {}, &KeyedElement::key)->value;
};

constexpr auto array_max = [](VariantView array) noexcept {
  const std::vector<KeyedElement> keyed = with_sort_keys(array);
  return keyed.empty() ? VariantView() : std::ranges::max_element(keyed, {}, &KeyedElement::key)->value;
};

ExprPtr bind_array_to_string(FunctionCall& call) {
  constexpr SqlType kText = SqlType::text(SqlType::kMaxTextLength);
  return call.per_row(kText, [=, settings = call.settings()](VariantView array, std::string_view separator) {
    std::string text;
    std::string_view gap;
    for (const VariantView element : array.elements()) {
      text += std::exchange(gap, separator);
      if (element.tag() == VariantTag::String) {
        text += element.text();
      } else if (!element.is_sql_null() && element.tag() != VariantTag::Null) {
        text += cast_value(Value::of_bytes(element.bytes()), SqlType::variant(), kText, settings).as_bytes();
      }
      if (text.size() > errors::kMaxValueBytes) throw errors::value_too_large("The result of ARRAY_TO_STRING");
    }
    return text;
  });
}

ExprPtr bind_array_generate_range(FunctionCall& call) {
  call.default_to(2, number_constant({1, 0}));
  return call.per_row(SqlType::array(), [](Int128 start, Int128 stop, Int128 step) {
    if (step == 0) throw SqlError(errors::kInvalidArgument, "The step of ARRAY_GENERATE_RANGE must not be 0.");
    VariantBuilder range;  // refuses to grow beyond the size of a value
    range.begin_array();
    for (Int128 next = start; step > 0 ? next < stop : next > stop; next += step) range.add_decimal({next, 0});
    range.end_array();
    return range.bytes();
  });
}

// Given a structured ARRAY first, the function gives one of that type, with any new element converted.
FunctionBinder keeps_structure(const FunctionBinder& bind) {
  return [bind](FunctionCall& call) { return cast(bind(call), call.type(0), call.settings()); };
}

// For a function of two arrays, which are both structured or both not.
FunctionBinder unifies_structures(const FunctionBinder& bind) {
  return [bind = keeps_structure(bind)](FunctionCall& call) {
    call.args = unify(call.args, call.settings());
    return bind(call);
  };
}

FunctionBinder gives_element(const FunctionBinder& bind) {
  return [bind](FunctionCall& call) {
    const Structure* array = call.type(0).structure;
    return array != nullptr ? as_declared_part(bind(call), array->element().type, call.settings()) : bind(call);
  };
}

}  // namespace

std::string encode_array(std::span<const VariantView> elements) {
  VariantBuilder array;
  array.begin_array();
  for (const VariantView element : elements) array.add(element);
  array.end_array();
  return array.bytes();
}

void add_array_functions(FunctionRegistry& functions) {
  using enum Arg;
  const SqlType array = SqlType::array();
  const SqlType boolean = SqlType::boolean();
  functions.add({.names = {"ARRAY_CONSTRUCT"},
                 .arguments = {Variant},
                 .optional = 1,
                 .variadic = true,
                 .star = Function::Star::Columns,
                 .bind = bind_array_construct});
  functions.add({.names = {"ARRAY_CONSTRUCT_COMPACT"},
                 .arguments = {Variant},
                 .optional = 1,
                 .variadic = true,
                 .star = Function::Star::Columns,
                 .bind = bind_array_construct_compact});
  functions.add({.names = {"ARRAY_GENERATE_RANGE"},
                 .arguments = {Integer, Integer, Integer},
                 .optional = 1,
                 .bind = bind_array_generate_range});
  functions.add({.names = {"ARRAY_SIZE"}, .arguments = {Any}, .bind = bind_array_size});
  functions.add({.names = {"ARRAY_CONTAINS"}, .arguments = {Variant, Array}, .bind = returns(boolean, array_contains)});
  functions.add(
      {.names = {"ARRAY_POSITION"}, .arguments = {Variant, Array}, .bind = returns(kIndexType, array_position)});
  functions.add(
      {.names = {"ARRAY_MIN"}, .arguments = {Array}, .bind = gives_element(returns(SqlType::variant(), array_min))});
  functions.add(
      {.names = {"ARRAY_MAX"}, .arguments = {Array}, .bind = gives_element(returns(SqlType::variant(), array_max))});
  functions.add({.names = {"ARRAY_APPEND"},
                 .arguments = {Array, Variant},
                 .bind = keeps_structure(returns(array, array_append))});
  functions.add({.names = {"ARRAY_PREPEND"},
                 .arguments = {Array, Variant},
                 .bind = keeps_structure(returns(array, array_prepend))});
  functions.add(
      {.names = {"ARRAY_CAT"}, .arguments = {Array, Array}, .bind = unifies_structures(returns(array, array_cat))});
  functions.add({.names = {"ARRAY_FLATTEN"}, .arguments = {Array}, .bind = returns(array, array_flatten)});
  functions.add({.names = {"ARRAY_SLICE"},
                 .arguments = {Array, Integer, Integer},
                 .bind = keeps_structure(returns(array, array_slice))});
  functions.add(
      {.names = {"ARRAY_COMPACT"}, .arguments = {Array}, .bind = keeps_structure(returns(array, array_compact))});
  functions.add({.names = {"ARRAY_REMOVE"},
                 .arguments = {Array, Variant},
                 .bind = keeps_structure(returns(array, array_remove))});
  functions.add(
      {.names = {"ARRAY_DISTINCT"}, .arguments = {Array}, .bind = keeps_structure(returns(array, array_distinct))});
  functions.add({.names = {"ARRAY_INTERSECTION"},
                 .arguments = {Array, Array},
                 .bind = unifies_structures(returns(array, array_intersection))});
  functions.add({.names = {"ARRAYS_OVERLAP"}, .arguments = {Array, Array}, .bind = returns(boolean, arrays_overlap)});
  functions.add({.names = {"ARRAY_SORT"},
                 .arguments = {Array, Boolean, Boolean},
                 .optional = 2,
                 .bind = keeps_structure(bind_array_sort)});
  functions.add({.names = {"ARRAY_TO_STRING"}, .arguments = {Array, Text}, .bind = bind_array_to_string});
}

}  // namespace tarn::plan
