// What kind of statement one is, for histories, drivers and transactions.
#pragma once

#include "sql/ast.h"

namespace tarn {

enum class StatementClass : std::uint8_t {
  Unknown,  // it did not parse
  Query,
  Insert,
  Update,
  Delete,
  Merge,
  Truncate,
  Load,
  Unload,
  Definition,
  Registration,  // of files: REFRESH and its kin
  Session,
  Use,
  Show,
  Describe,
  Transaction,
  List,
  Get,
  Put,
  Remove,
  Call,  // also a block, and EXECUTE IMMEDIATE
};

struct StatementType {
  StatementClass kind = StatementClass::Unknown;
  std::string name = "UNKNOWN";  // as QUERY_HISTORY shows it

  bool changes_rows() const { return kind >= StatementClass::Insert && kind <= StatementClass::Load; }
};

StatementType type_of(const ast::Statement& statement);

}  // namespace tarn
