// The kinds of object, and the object that a statement names.
#include "sql/grammar/functions.h"
#include "sql/grammar/shares.h"
#include "sql/grammar/statements.h"

namespace tarn::syntax {
namespace {

constexpr auto kKinds = std::to_array<std::pair<std::string_view, ObjectKind>>({
    {"DATABASE", ObjectKind::Database},
    {"USER", ObjectKind::User},
    {"ROLE", ObjectKind::Role},
    {"SCHEMA", ObjectKind::Schema},
    {"WAREHOUSE", ObjectKind::Warehouse},
    {"TABLE", ObjectKind::Table},
    {"VIEW", ObjectKind::View},
    {"MATERIALIZED VIEW", ObjectKind::MaterializedView},
    {"EXTERNAL TABLE", ObjectKind::ExternalTable},
    {"FILE FORMAT", ObjectKind::FileFormat},
    {"STAGE", ObjectKind::Stage},
    {"SEQUENCE", ObjectKind::Sequence},
    {"FUNCTION", ObjectKind::Function},
    {"PROCEDURE", ObjectKind::Procedure},
    {"INTEGRATION", ObjectKind::Integration},
    {"ICEBERG TABLE", ObjectKind::IcebergTable},
    {"EXTERNAL VOLUME", ObjectKind::ExternalVolume},
    {"CATALOG INTEGRATION", ObjectKind::CatalogIntegration},
    {"STREAM", ObjectKind::Stream},
    {"TASK", ObjectKind::Task},
    {"PIPE", ObjectKind::Pipe},
    {"SHARE", ObjectKind::Share},
    {"RECIPIENT", ObjectKind::Recipient},
    {"PROVIDER", ObjectKind::Provider},
});

// Snowflake's other kinds.
constexpr auto kMissingKinds = std::to_array<std::string_view>({"ACCOUNT",
                                                                "AGGREGATE FUNCTION",
                                                                "AGGREGATION POLICY",
                                                                "ALERT",
                                                                "APPLICATION",
                                                                "AUTHENTICATION POLICY",
                                                                "COLUMN",
                                                                "COMPUTE POOL",
                                                                "CONNECTION",
                                                                "CONTACT",
                                                                "CORTEX SEARCH SERVICE",
                                                                "DATA METRIC FUNCTION",
                                                                "DYNAMIC ICEBERG TABLE",
                                                                "DYNAMIC TABLE",
                                                                "EVENT TABLE",
                                                                "EXTERNAL ACCESS INTEGRATION",
                                                                "FAILOVER GROUP",
                                                                "GIT REPOSITORY",
                                                                "HYBRID TABLE",
                                                                "IMAGE REPOSITORY",
                                                                "INDEX",
                                                                "JOIN POLICY",
                                                                "LISTING",
                                                                "MANAGED ACCOUNT",
                                                                "MASKING POLICY",
                                                                "MODEL",
                                                                "NETWORK POLICY",
                                                                "NETWORK RULE",
                                                                "NOTEBOOK",
                                                                "PASSWORD POLICY",
                                                                "PROJECTION POLICY",
                                                                "RECURSIVE VIEW",
                                                                "REPLICATION GROUP",
                                                                "RESOURCE MONITOR",
                                                                "ROW ACCESS POLICY",
                                                                "SECRET",
                                                                "SECURITY INTEGRATION",
                                                                "SEMANTIC VIEW",
                                                                "SERVICE",
                                                                "SESSION POLICY",
                                                                "SNAPSHOT",
                                                                "STREAMLIT",
                                                                "TAG",
                                                                "TRANSACTION"});

std::string singular(std::string_view kind) { return std::string(kind); }

std::string plural(std::string_view kind) {
  if (kind.ends_with('Y')) return std::string(kind.substr(0, kind.size() - 1)) + "IES";
  return std::string(kind) + (kind.ends_with('X') ? "ES" : "S");
}

ObjectKind read_kind(TokenCursor& in, std::string_view verb, std::string (*spell)(std::string_view)) {
  std::string expected;
  for (const auto& [phrase, kind] : kKinds) {
    if (in.accept(spell(phrase))) return kind;
    expected += spell(phrase) + ", ";
  }
  for (const std::string_view phrase : kMissingKinds) in.refuse_any({spell(phrase)}, verb);
  in.fail("one of " + expected.substr(0, expected.size() - 2));
}

// A database may also be called ROLE.
bool at_database_role(const TokenCursor& in) {
  if (!in.at("DATABASE ROLE")) return false;
  const TokenCursor name = in.ahead(2);
  return at_identifier(name) && !name.at_any({"CASCADE", "RESTRICT", "RENAME TO", "UNSET"}) && !name.ahead().at("=");
}

}  // namespace

ast::IntegrationCategory accept_integration_category(TokenCursor& in) {
  using enum ast::IntegrationCategory;
  if (!in.at_any({"STORAGE", "NOTIFICATION", "API"}) || !in.ahead().at_any({"INTEGRATION", "INTEGRATIONS"})) return Any;
  if (in.accept("STORAGE")) return Storage;
  if (in.accept("API")) return Api;
  in.expect("NOTIFICATION");
  return Notification;
}

ObjectKind read_object_kind(TokenCursor& in, std::string_view verb) {
  if (at_database_role(in) && in.accept("DATABASE ROLE")) return ObjectKind::DatabaseRole;
  if (in.accept("EXTERNAL FUNCTION")) return ObjectKind::Function;
  return read_kind(in, verb, singular);
}

ObjectKind read_plural_object_kind(TokenCursor& in, std::string_view verb) {
  if (in.accept("DATABASE ROLES")) return ObjectKind::DatabaseRole;
  return read_kind(in, verb, plural);
}

ast::Target read_target(TokenCursor& in, ObjectKind kind, bool if_exists, ast::IntegrationCategory category) {
  const std::uint32_t begin = in.position();
  ObjectName name = read_name_of(in, kind);
  ast::Target target{kind, std::move(name), if_exists, in.span_from(begin), {}, category};
  if (is_routine(kind)) target.argument_types = read_argument_types(in);
  return target;
}

}  // namespace tarn::syntax
