// What a session adds to the text of a statement: its variables, bound values, and the results that a chain hands on.
// Text that is stored, such as a view's, is parsed without it.
#pragma once

#include <map>
#include <set>
#include <span>

#include "sql/ast.h"

namespace tarn {

using Variables = std::map<Identifier, TypedValue>;

// What ?, :1 and :name stand for. The parser notes here what it met.
struct Binds {
  std::span<const std::string> names;  // the n-th ? is named "n"
  std::span<const TypedValue> values;
  bool may_be_missing = false;  // one with no value is then NULL
  bool as_columns = false;      // in an expression, each is the column of its name in the table kBoundRows

  std::size_t question_marks = 0;
  std::set<std::string> used;
  bool is_used_as_text = false;  // outside an expression, such as for a name
};
inline constexpr std::string_view kBoundRows = "SYSTEM$BOUND_ROWS";

// What the parser met on its way, for a check of the text alone. Looking ahead may note a thing twice.
struct ParseNotes {
  struct Call {
    ObjectName name;
    std::vector<std::string> argument_names;
    SourceSpan span;
    bool gives_table = false;
  };

  // A part of a block, which is parsed for good only when it runs.
  struct Fragment {
    std::string text;
    std::uint32_t begin = 0;
    bool is_statement = false;
  };

  std::vector<Call> calls;
  Options options;
  std::vector<Fragment> fragments;
};

struct SessionContext {
  const Variables& variables;
  Binds& binds;
  std::size_t earlier_in_chain = 0;  // how many statements FROM $n can reach
  ParseNotes* notes = nullptr;
};

ast::Statement parse_statement(std::string_view text, const SessionContext& session);
ast::ExprPtr parse_expression(std::string_view text, const SessionContext& session);

}  // namespace tarn
