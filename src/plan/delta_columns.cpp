#include "plan/delta_columns.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

std::string folded_name(const std::string& name) {
  return !name.starts_with('"') && syntax::name_length(name) == name.size() ? ascii_upper(name) : name;
}

}  // namespace

InferredColumns delta_columns(const delta::Schema& schema) {
  std::set<std::string> wanted;
  for (const delta::Field& field : schema.fields) wanted.insert(folded_name(field.name));
  std::set<std::string> taken = {"VALUE"};
  InferredColumns inferred;
  for (const delta::Field& field : schema.fields) {
    std::string name = folded_name(field.name);
    if (name.starts_with("METADATA$") || taken.contains(name)) {
      const std::string stem = name.starts_with("METADATA$") ? "_" + name : name;
      for (int suffix = 1; taken.contains(name) || wanted.contains(name); ++suffix)
        name = fmt::format("{}_{}", stem, suffix);
      inferred.renaming += fmt::format("{}The column {} is named {}, because an external table has a {} of its own.",
                                       inferred.renaming.empty() ? "" : " ", field.name, name, folded_name(field.name));
    }
    taken.insert(name);
    inferred.columns.push_back(
        {.name = Identifier::quoted(name),
         .type = field.type,
         .expression = fmt::format("VALUE[{}]::{}", print_string_literal(field.name), field.type.sql()),
         .not_null = !field.is_nullable,
         .comment = field.comment});
  }
  return inferred;
}

}  // namespace tarn::plan
