// Casts and Tarn's kernels in Trino's SQL. A translation gives the same value as the kernel, or an error.
#pragma once

#include <map>

#include "plan/sql_text.h"
#include "plan/trino/types.h"

namespace tarn::plan::trino {

// One node, whose arguments are SQL already. None is volatile, so a translation may repeat them.
struct Call {
  const SqlType& type(std::size_t index) const { return expr.args[index]->type; }
  // The SQL function or the step, and an argument as that function was given it: null unless it is a constant other
  // than NULL.
  const std::string& name() const { return expr.as<KernelCall>()->function; }
  const Value* written(std::size_t index) const;
  // See Native.
  std::string fill(std::string_view text) const { return fill_template(text, args); }
  // SQL that fails the query where it is reached.
  std::string raise(const SqlError& error) const;
  // Throws. `condition` as in " of a FLOAT".
  [[noreturn]] void refuse(std::string_view condition) const;

  const Expr& expr;
  std::vector<std::string> args;
  const Settings& settings;
  std::vector<SqlError>& failures;
};

using Translation = std::function<std::string(const Call&)>;
using Translations = std::map<std::string, Translation, std::less<>>;

// Null if there is none.
const Translation* find_translation(std::string_view name);
void add(Translations& table, std::initializer_list<std::string_view> names, const Translation& translation);
Translation as_template(std::string_view text);

// Each of these is in a file of its own.
void add_conditions(Translations& table);
void add_numbers(Translations& table);
void add_texts(Translations& table);
void add_dates(Translations& table);
std::string cast_sql(const Call& call, bool is_try);

// dates.cpp
// A DATE, TIME or timestamp as text, by a format of Snowflake's.
std::string formatted(const Call& call, std::string_view format);
// conditions.cpp
std::string compared(Comparison op, const Call& call);

}  // namespace tarn::plan::trino
