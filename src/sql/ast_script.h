// The syntax tree of Snowflake Scripting. Spans are within the text of the outermost block.
#pragma once

#include "sql/ast_query.h"

namespace tarn::ast::script {

// An expression or a statement of SQL. It is parsed each time that it runs, since its variables may stand for names.
struct Fragment {
  std::string text;
  SourceSpan span;
  std::vector<Identifier> names;  // the words in it that may be variables
};

struct Sql {
  Fragment text;
  bool is_dynamic = false;          // EXECUTE IMMEDIATE: `text` is an expression that gives the statement
  std::vector<Fragment> arguments;  // of its USING
  std::vector<Identifier> into;
};

// What follows := or DEFAULT. Which of the two it is may depend on the variable.
struct Source {
  std::optional<Fragment> expression;
  std::optional<Sql> statement;
};

struct DeclareVariable {
  Identifier name;
  std::optional<TypeName> type;
  std::optional<Source> value;
};
struct DeclareResultSet {
  Identifier name;
  std::optional<Sql> statement;
};
// It is for a query or for a RESULTSET.
struct DeclareCursor {
  Identifier name;
  std::optional<Sql> query;
  Identifier result_set;
};
struct DeclareException {
  Identifier name;
  int code = -20000;
  std::string message;
};
struct Assign {
  Identifier name;
  Source value;
};

struct Step;
using Steps = std::vector<Step>;

// IF and CASE
struct Choice {
  struct Branch {
    Fragment condition;  // with a subject, a value to compare it with
    Steps steps;
  };
  std::optional<Fragment> subject;
  std::vector<Branch> branches;
  Steps otherwise;
};

struct LoopBody {
  Steps steps;
  Identifier label;
};
// WHILE, REPEAT and LOOP
struct Loop {
  std::optional<Fragment> while_condition;
  std::optional<Fragment> until_condition;
  LoopBody body;
};
struct CountingLoop {
  Identifier counter;
  bool is_reversed = false;
  Fragment first;
  Fragment last;
  LoopBody body;
};
// It is over a cursor or RESULTSET, or over a query.
struct RowLoop {
  Identifier row;
  Identifier source;
  std::optional<Sql> query;
  LoopBody body;
};
// BREAK and CONTINUE
struct Jump {
  bool leaves = true;
  Identifier label;
};

// With neither member, it returns NULL.
struct Return {
  std::optional<Source> value;
  Identifier table;  // a RESULTSET or a cursor
};
// With no name, it raises again what is being handled.
struct Raise {
  Identifier name;
};
struct Open {
  Identifier cursor;
  std::vector<Fragment> arguments;
};
struct Fetch {
  Identifier cursor;
  std::vector<Identifier> into;
};
struct Close {
  Identifier cursor;
};
struct Nothing {};

struct Handler {
  std::vector<Identifier> names;  // empty for OTHER
  bool continues = false;
  Steps steps;
};
struct Block {
  Steps declarations;
  Steps steps;
  std::vector<Handler> handlers;
};

struct Step {
  std::variant<Nothing, Sql, DeclareVariable, DeclareResultSet, DeclareCursor, DeclareException, Assign, Choice, Loop,
               CountingLoop, RowLoop, Jump, Return, Raise, Open, Fetch, Close, Block>
      node;
  SourceSpan span;
};

}  // namespace tarn::ast::script
