// BEGIN, COMMIT and ROLLBACK.
#include "sql/grammar/statements.h"

namespace tarn::syntax {

using Step = ast::Transaction::Step;

ast::Statement read_begin(TokenCursor& in) {
  in.accept_any({"WORK", "TRANSACTION"});
  return read_start_transaction(in);
}

ast::Statement read_start_transaction(TokenCursor& in) {
  if (in.accept("NAME")) read_identifier(in);  // only SHOW TRANSACTIONS would tell it
  return ast::Transaction{Step::Begin};
}

ast::Statement read_commit(TokenCursor& in) {
  in.accept("WORK");
  return ast::Transaction{Step::Commit};
}

ast::Statement read_rollback(TokenCursor& in) {
  in.accept("WORK");
  return ast::Transaction{Step::Rollback};
}

}  // namespace tarn::syntax
