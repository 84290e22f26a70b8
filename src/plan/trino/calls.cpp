#include "plan/trino/calls.h"

#include <fmt/format.h>

#include <algorithm>

namespace tarn::plan {
namespace {

std::string failure_message(std::size_t number) { return fmt::format("Tarn's error {}", number); }

}  // namespace

SqlError not_for_trino(std::string_view what) { return {kNotForTrino, std::string(what)}; }

std::optional<SqlError> TrinoQuery::failure_for(std::string_view message) const {
  for (std::size_t number = 0; number < failures.size(); ++number) {
    if (message == failure_message(number)) return failures[number];
  }
  return std::nullopt;
}

namespace trino {

const Value* Call::written(std::size_t index) const {
  const Exprs& constants = expr.as<KernelCall>()->constants;
  const Value* value = index < constants.size() && constants[index] ? constant_value(*constants[index]) : nullptr;
  return value != nullptr && !value->is_null() ? value : nullptr;
}

// Equal errors give equal text, which is how Trino knows a GROUP BY expression again.
std::string Call::raise(const SqlError& error) const {
  const auto known = std::ranges::find(failures, error.describe(), &SqlError::describe);
  const auto number = static_cast<std::size_t>(known - failures.begin());
  if (known == failures.end()) failures.push_back(error);
  return fmt::format("fail({})", literal(SqlType::text(), Value::of_bytes(failure_message(number))));
}

void Call::refuse(std::string_view condition) const {
  throw not_for_trino(fmt::format("the function {}{}", name(), condition));
}

const Translation* find_translation(std::string_view name) {
  static const Translations table = [] {
    Translations all;
    for (const auto add_family : {add_conditions, add_numbers, add_texts, add_dates}) add_family(all);
    return all;
  }();
  const auto found = table.find(name);
  return found != table.end() ? &found->second : nullptr;
}

void add(Translations& table, std::initializer_list<std::string_view> names, const Translation& translation) {
  for (const std::string_view name : names) table.emplace(name, translation);
}

Translation as_template(std::string_view text) {
  return [text](const Call& call) { return call.fill(text); };
}

}  // namespace trino
}  // namespace tarn::plan
