#include "sql/grammar/shares.h"

#include "base/text.h"
#include "sql/grammar/statements.h"

namespace tarn::syntax {
namespace {

ObjectName as_account_name(const ObjectName& name) {
  std::vector<std::string> parts;
  parts.reserve(name.parts.size());
  for (const Identifier& part : name.parts) parts.push_back(part.text());
  return {{Identifier::quoted(join(parts, "."))}};
}

}  // namespace

ObjectName read_name_of(TokenCursor& in, ObjectKind kind) {
  const ObjectName name = read_object_name(in);
  return kind == ObjectKind::Recipient || kind == ObjectKind::Provider ? as_account_name(name) : name;
}

ast::MountShare read_mount(TokenCursor& in, ast::CreateHead head) {
  in.expect("FROM SHARE");
  const std::uint32_t begin = in.position();
  ObjectName name = read_object_name(in);
  const SourceSpan span = in.span_from(begin);
  if (name.parts.size() < 2) throw syntax_error("a share is named as provider.share", span);
  const Identifier share = name.last();
  name.parts.pop_back();
  return {std::move(head), ast::Target{ObjectKind::Provider, as_account_name(name), false, span}, share,
          read_options(in)};
}

std::optional<ast::Statement> accept_sharing_action(TokenCursor& in, const ast::Target& target) {
  using Action = ast::ChangeShareAccounts::Action;
  if (target.kind == ObjectKind::Recipient && in.accept("ROTATE TOKEN"))
    return ast::RotateRecipientToken{target, read_options(in)};
  if (target.kind != ObjectKind::Share || !in.at_any({"ADD", "REMOVE", "SET"}) ||
      !in.ahead().at_any({"ACCOUNTS", "ACCOUNT"}))
    return std::nullopt;
  const Action action = in.at("ADD") ? Action::Add : in.at("SET") ? Action::Set : Action::Remove;
  in.advance();
  in.advance();
  in.expect("=");
  std::vector<ast::Target> recipients =
      read_list(in, [](TokenCursor& next) { return read_target(next, ObjectKind::Recipient); });
  in.refuse_any({"SHARE_RESTRICTIONS"});
  return ast::ChangeShareAccounts{target, action, std::move(recipients)};
}

}  // namespace tarn::syntax
