// The rules for shares, their recipients and their providers.
#pragma once

#include "sql/ast.h"
#include "sql/token_cursor.h"

namespace tarn::syntax {

// Recipients and providers stand for accounts, so `organization.account` is one name.
ObjectName read_name_of(TokenCursor& in, ObjectKind kind);
// From FROM SHARE on.
ast::MountShare read_mount(TokenCursor& in, ast::CreateHead head);
std::optional<ast::Statement> accept_sharing_action(TokenCursor& in, const ast::Target& target);

}  // namespace tarn::syntax
