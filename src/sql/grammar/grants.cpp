#include "sql/grammar/grants.h"

#include "base/text.h"

namespace tarn::syntax {
namespace {

using Privileges = ast::GrantPrivileges;
using Link = ast::ShowGrants::Link;

// The word ROLE may be left out.
ast::Target read_grantee(TokenCursor& in) {
  if (at_identifier(in.ahead()) && !in.ahead().at_any({"CASCADE", "RESTRICT"})) {
    in.refuse_any({"APPLICATION"}, "grants to");
    if (in.accept("SHARE")) return read_target(in, ObjectKind::Share);
    if (in.accept("RECIPIENT")) return read_target(in, ObjectKind::Recipient);
    if (in.accept("DATABASE ROLE")) return read_target(in, ObjectKind::DatabaseRole);
    if (in.accept("USER")) return read_target(in, ObjectKind::User);
  }
  in.accept("ROLE");
  return read_target(in, ObjectKind::Role);
}

std::pair<std::string, SourceSpan> read_privilege(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  std::vector<std::string> words;
  while (in.at(TokenKind::Word) && !in.at_any({"ON", "TO", "FROM"})) words.push_back(ascii_upper(in.advance().text));
  if (words.empty()) in.fail("a privilege");
  return {join(words, " "), in.span_from(begin)};
}

ast::Target read_container(TokenCursor& in) {
  in.expect("IN");
  if (in.accept("DATABASE")) return read_target(in, ObjectKind::Database);
  if (!in.accept("SCHEMA")) in.fail("DATABASE or SCHEMA");
  return read_target(in, ObjectKind::Schema);
}

ast::Target read_securable(TokenCursor& in, std::string_view verb) {
  const SourceSpan span = in.span();
  if (in.accept("ACCOUNT")) return {.kind = ObjectKind::Account, .span = span};
  const ast::IntegrationCategory category = accept_integration_category(in);
  // A name alone is a table.
  const bool has_no_kind =
      in.ahead().at_any({".", "TO", "FROM"}) || in.ahead().at_statement_end() || in.at("IDENTIFIER (");
  return read_target(in, has_no_kind ? ObjectKind::Table : read_object_kind(in, verb), false, category);
}

void read_objects(TokenCursor& in, Privileges& grant) {
  in.expect("ON");
  grant.reach = in.accept("ALL")      ? Privileges::Reach::All
                : in.accept("FUTURE") ? Privileges::Reach::Future
                                      : Privileges::Reach::One;
  if (grant.reach == Privileges::Reach::One) {
    grant.on = read_securable(in, "grants on");
    grant.kind = grant.on.kind;
  } else {
    grant.kind = read_plural_object_kind(in, "grants on");
    grant.on = read_container(in);
  }
}

void read_closing_words(TokenCursor& in, Privileges& grant) {
  if (grant.revoke) {
    grant.cascade = !in.accept("RESTRICT") && in.accept("CASCADE");
  } else if (in.accept("WITH GRANT OPTION")) {
    grant.grant_option = true;
  } else if (in.accept("COPY CURRENT GRANTS")) {
    grant.current_grants = Privileges::CurrentGrants::Copy;
  } else if (in.accept("REVOKE CURRENT GRANTS")) {
    grant.current_grants = Privileges::CurrentGrants::Revoke;
  }
}

std::vector<ast::Target> read_roles(TokenCursor& in, ObjectKind kind) {
  return read_list(in, [kind](TokenCursor& next) { return read_target(next, kind); });
}

ast::Statement read_change(TokenCursor& in, bool revoke) {
  const std::string_view preposition = revoke ? "FROM" : "TO";
  in.refuse_any({"APPLICATION ROLE", "CALLER", "INHERITED CALLER", "SERVICE ROLE"}, "GRANT");
  if (in.at_any({"ROLE", "DATABASE ROLE"})) {
    const ObjectKind kind = in.accept("DATABASE") ? ObjectKind::DatabaseRole : ObjectKind::Role;
    in.expect("ROLE");
    std::vector<ast::Target> roles = read_roles(in, kind);
    in.expect(preposition);
    return ast::GrantRoles{revoke, std::move(roles), read_grantee(in)};
  }
  Privileges grant{.revoke = revoke, .grant_option = revoke && in.accept("GRANT OPTION FOR")};
  if (!in.accept_any({"ALL PRIVILEGES", "ALL"})) grant.privileges = read_list(in, read_privilege);
  read_objects(in, grant);
  in.expect(preposition);
  grant.grantee = read_grantee(in);
  read_closing_words(in, grant);
  return grant;
}

}  // namespace

ast::Statement read_grant(TokenCursor& in) { return read_change(in, false); }

ast::Statement read_revoke(TokenCursor& in) { return read_change(in, true); }

ast::Statement read_show_grants(TokenCursor& in) {
  if (in.accept("ON")) return ast::ShowGrants{Link::On, read_securable(in, "SHOW GRANTS ON")};
  if (in.accept("TO")) return ast::ShowGrants{Link::To, read_grantee(in)};
  if (in.accept("OF")) return ast::ShowGrants{Link::Of, read_grantee(in)};
  return ast::ShowGrants();
}

ast::Statement read_show_future_grants(TokenCursor& in) {
  if (in.accept("TO")) return ast::ShowGrants{Link::FutureTo, read_grantee(in)};
  return ast::ShowGrants{Link::FutureIn, read_container(in)};
}

ast::Statement read_secondary_roles(TokenCursor& in) {
  if (in.accept("ALL")) return ast::UseSecondaryRoles{.all = true};
  if (in.accept("NONE")) return ast::UseSecondaryRoles();
  return ast::UseSecondaryRoles{.roles = read_roles(in, ObjectKind::Role)};
}

}  // namespace tarn::syntax
