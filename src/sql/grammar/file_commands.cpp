// PUT, GET, LIST and REMOVE.
#include "base/text.h"
#include "sql/grammar/statements.h"

namespace tarn::syntax {
namespace {

std::string read_local_path(TokenCursor& in) {
  const SourceSpan span = in.span();
  if (!in.at(TokenKind::FileUrl) && !in.at(TokenKind::String) && !in.at("?"))
    in.fail("a local path such as file:///tmp/data");
  const std::string url = in.at(TokenKind::FileUrl) ? std::string(in.advance().text) : read_string(in);
  if (url.size() <= kFileScheme.size() || !equals_ignoring_case(url.substr(0, kFileScheme.size()), kFileScheme)) {
    throw syntax_error("a local path is written as file:// and then the path", span);
  }
  return url.substr(kFileScheme.size());
}

}  // namespace

ast::Statement read_put(TokenCursor& in) { return ast::Put{read_local_path(in), read_stage_ref(in), read_options(in)}; }

ast::Statement read_get(TokenCursor& in) { return ast::Get{read_stage_ref(in), read_local_path(in), read_options(in)}; }

ast::Statement read_list_files(TokenCursor& in) { return ast::List{read_stage_ref(in), read_options(in)}; }

ast::Statement read_remove(TokenCursor& in) { return ast::Remove{read_stage_ref(in), read_options(in)}; }

}  // namespace tarn::syntax
