// The names that are in scope at one place of a running block. Failures throw SqlError.
#pragma once

#include <map>

#include "base/error.h"
#include "commands/scripting/row_cursor.h"
#include "sql/ast_script.h"

namespace tarn::scripting {

namespace script = ast::script;

inline constexpr ErrorKind kScriptFault{92228, "P0000"};
inline constexpr std::string_view kStatementError = "STATEMENT_ERROR";
inline constexpr std::string_view kExpressionError = "EXPRESSION_ERROR";

// An exception of the script.
struct Raised : SqlError {
  Raised(const SqlError& error, std::string_view type, SourceSpan place,
         const script::DeclareException* declared = nullptr)
      : SqlError(error.kind(), error.what(), place), type(type), declared(declared) {}

  std::string_view type;
  const script::DeclareException* declared;
};

struct Frame;

struct ResultSetSlot {
  RowSourcePtr rows;  // null until it is assigned
};
struct CursorSlot {
  const script::DeclareCursor* declared = nullptr;
  Frame* home = nullptr;
  std::optional<RowCursor> open;
};
struct RecordSlot {
  const std::vector<ColumnInfo>* columns = nullptr;
  Row row;
};
using Slot = std::variant<TypedValue, ResultSetSlot, CursorSlot, RecordSlot, const script::DeclareException*>;

// Frames link outwards as the text nests, so the same chain finds variables, loops and handlers.
struct Frame {
  void declare(const Identifier& name, Slot slot);
  // Null if there is none.
  Slot* find(const Identifier& name);
  // `kind` as in "cursor".
  template <class Kind>
  Kind& require(const Identifier& name, std::string_view kind) {
    Kind* slot = std::get_if<Kind>(find(name));
    if (slot == nullptr) throw not_declared(name, kind);
    return *slot;
  }
  // What the nearest handler around is dealing with. Null if there is none.
  const Raised* being_handled() const;
  SqlError not_declared(const Identifier& name, std::string_view kind);

  Frame* outer = nullptr;
  const std::vector<script::Handler>* handlers = nullptr;  // for the steps of a block
  const script::LoopBody* loop = nullptr;
  const Raised* handled = nullptr;
  std::map<Identifier, Slot> slots;
};

}  // namespace tarn::scripting
