// Runs a block of Snowflake Scripting.
#pragma once

#include "commands/command.h"
#include "sql/ast_script.h"

namespace tarn::scripting {

struct Returned {
  TypedValue value;
  RowSourcePtr table;  // instead, after RETURN TABLE
};

// `text` is what the block was parsed from. An uncaught exception throws a SqlError that gives its line, and has its
// span, in that text.
Returned run_block(Command& command, const ast::script::Block& block, std::string_view text,
                   const Variables& arguments);

}  // namespace tarn::scripting
