// The definitions that the catalog keeps. SQL inside them is kept as it was written, and bound each time it is used.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "base/identifier.h"
#include "base/object_kind.h"
#include "base/sql_type.h"
#include "catalog/privileges.h"
#include "formats/delta/table_state.h"
#include "formats/file_format.h"

namespace tarn {

// Never reused, so a link by id breaks when its target is replaced.
using ObjectId = std::int64_t;
inline constexpr ObjectId kAccountId = 0;  // the parent of what is in no database; no object has this id
// What every lake starts with.
inline constexpr ObjectId kAdminUserId = 1;
inline constexpr ObjectId kAccountObjectId = 2;  // holds the grants on the account
inline constexpr ObjectId kAccountAdminId = 3;
inline constexpr ObjectId kSecurityAdminId = 4;
inline constexpr ObjectId kUserAdminId = 5;
inline constexpr ObjectId kSysAdminId = 6;
inline constexpr ObjectId kPublicRoleId = 7;

using SessionId = std::uint64_t;

// Options that only concern Snowflake's hosting: kept and shown, with no effect.
using Properties = std::map<std::string, std::string>;

// What makes a database follow a REST catalog.
struct CatalogLink {
  ObjectId integration = 0;
  std::optional<ObjectId> volume;  // none: the catalog vends credentials
  std::vector<std::string> allowed_namespaces;
  std::vector<std::string> blocked_namespaces;
  bool allows_writes = true;
  std::string flatten_delimiter;  // empty: nested namespaces are ignored
  int sync_seconds = 30;
  bool is_case_sensitive = false;
  bool is_suspended = false;
};

// What makes a database show another's share.
struct ShareMount {
  ObjectId provider = 0;
  std::string share;
};

struct DatabaseDefinition {
  bool transient = false;
  Properties properties;
  std::optional<CatalogLink> link;
  std::optional<ShareMount> mount;
};

struct SchemaDefinition {
  bool transient = false;
  Properties properties;
  bool managed_access = false;
  std::vector<std::string> remote_namespace;  // in a linked database
};

struct TrinoCluster {
  std::string url;  // of its coordinator, without a last slash
  std::string catalog = "tarn";
  std::string user = "tarn";
  std::string sealed_secret;  // a password or a token, under the lake's secret key
  bool has_token = false;
};

struct WarehouseDefinition {
  bool suspended = false;
  Properties properties;
  std::optional<TrinoCluster> trino;
};

// What a materialized view has stored for the sessions that read its table in one way: rows for each file.
struct ViewContents {
  std::string digest;        // in hex, of all that decides those rows
  std::int64_t version = 0;  // of the table's registry
  std::int64_t refreshed_nanos = 0;

  std::string storage_name(ObjectId view) const { return "view_" + std::to_string(view) + "_" + digest; }
};

struct Materialization {
  ObjectName table;
  std::string cluster_by;
  bool is_suspended = false;
  std::vector<ViewContents> contents;  // the last refreshed comes last

  // Null if there is none.
  const ViewContents* find(const std::string& digest) const;
};

struct ViewDefinition {
  struct Column {
    Identifier name;
    std::string comment;
  };

  std::string statement;
  std::string query;
  std::vector<Column> columns;
  bool secure = false;
  std::optional<Materialization> materialized;
};

struct FileFormatDefinition {
  FormatSpec spec;
};

// Lets stages use the server's identity in a cloud, within some locations.
struct StorageIntegration {
  std::string provider;  // S3, S3GOV, S3CHINA, AZURE or GCS
  std::vector<std::string> allowed_locations;
  std::vector<std::string> blocked_locations;
  std::string aws_role_arn;
  std::string aws_external_id;
  std::string aws_object_acl;
  std::string azure_tenant_id;
};

// A queue that a bucket's events arrive on, which the server reads as itself.
struct NotificationIntegration {
  std::string provider;  // AWS_SQS, AZURE_STORAGE_QUEUE or GCP_PUBSUB
  std::string queue;     // its ARN, URI or subscription name
  std::string aws_role_arn;
  std::string aws_external_id;
  std::string azure_tenant_id;
};

// Lets external functions call some URLs.
struct ApiIntegration {
  std::string provider;  // as in AWS_API_GATEWAY
  std::vector<std::string> allowed_prefixes;
  std::vector<std::string> blocked_prefixes;
  std::string aws_role_arn;
  std::string aws_external_id;
  std::string azure_tenant_id;
  std::string azure_application_id;
  std::string google_audience;
  std::string sealed_key;  // API_KEY, under the lake's secret key
};

struct IntegrationDefinition {
  bool enabled = true;
  std::variant<StorageIntegration, NotificationIntegration, ApiIntegration> purpose;
  Properties properties;
};

// How an external stage reaches its bucket.
struct BucketOptions {
  std::optional<ObjectId> integration;
  std::string endpoint;  // as it was written
  std::string aws_key_id;
  std::string aws_role_arn;
  std::string aws_external_id;
  std::string sealed_secrets;  // the rest of CREDENTIALS, under the lake's secret key
  std::string encryption;      // of the files that Tarn writes
  std::string kms_key;
};

struct VolumeLocation {
  std::string name;
  std::string provider;  // LOCAL, or that of a bucket
  std::string url;       // ends in a slash
  BucketOptions bucket;
  std::string azure_tenant_id;
  Properties properties;
};

struct VolumeDefinition {
  std::vector<VolumeLocation> locations;
  bool allows_writes = true;
  std::string active;  // the name of a location, from the first table on

  // Or the one that will be.
  const VolumeLocation& active_location() const;
};

struct CatalogIntegrationDefinition {
  bool enabled = true;
  std::string source;        // ICEBERG_REST, POLARIS or OBJECT_STORE
  std::string table_format;  // ICEBERG or DELTA
  std::string default_namespace;
  int refresh_seconds = 30;

  std::string uri;
  std::string prefix;
  std::string catalog_name;
  std::string api_type;
  bool vends_credentials = false;

  std::string authentication;  // OAUTH, BEARER, SIGV4 or NONE
  std::string sealed_secret;   // the client's secret or the bearer token, under the lake's secret key
  std::string client_id;
  std::vector<std::string> scopes;
  std::string token_uri;
  std::string oauth_api_type;
  std::string role_arn;
  std::string signing_region;
  std::string external_id;

  bool is_rest() const { return source != "OBJECT_STORE"; }
  bool operator==(const CatalogIntegrationDefinition&) const = default;
};

// Where a bucket's events come from. With neither member, those of S3 come from the account's SQS integrations.
struct EventChannel {
  std::optional<ObjectId> integration;
  std::string aws_sns_topic;
};

struct StageDefinition {
  std::string url;         // empty for an internal stage
  ObjectName format_name;  // fully qualified; if empty, `format` applies
  FormatSpec format;
  bool directory_enabled = false;
  bool auto_refresh = false;
  Properties copy_options;
  Properties properties;
  BucketOptions bucket;
  EventChannel events;
};

struct ExternalColumn {
  Identifier name;
  SqlType type;
  std::string expression;
  bool not_null = false;
  bool primary_key = false;
  bool unique = false;
  std::string comment;
  std::optional<std::size_t> partition_index;  // its place among a file's stored partition values
};

struct ExternalTableDefinition {
  struct Partition {
    std::string location;  // relative to the table's; ends in a slash
    std::string values;    // JSON text
  };

  struct Delta {
    bool infers_columns = false;
    delta::TableState state;  // that its registered files are of
  };

  ObjectId stage = 0;
  std::string stage_url;  // as it was when the table was made
  std::string path;       // within the stage; empty, or ends in a slash
  std::optional<ObjectId> named_format;
  FormatSpec format;
  std::vector<ExternalColumn> columns;
  std::optional<std::string> pattern;
  // If it is not written out, a table over a bucket follows events where some are wired up, and no other is watched.
  std::optional<bool> auto_refresh;
  EventChannel events;
  // A file of such a table stores its partition's JSON text after its partition values.
  bool user_specified_partitions = false;
  std::vector<Partition> partitions;
  // Set by TABLE_FORMAT = DELTA. Its files store what the log says of them, and queries compute its partition columns.
  std::optional<Delta> delta;

  std::size_t partition_column_count() const;
};

struct TableColumn {
  Identifier name;
  SqlType type;
  bool not_null = false;
  bool primary_key = false;
  bool unique = false;
  std::string comment;
  std::string default_expression;
  std::optional<ObjectId> identity;  // the sequence behind AUTOINCREMENT, whose parent is the table
  std::int64_t number = 0;           // never reused within the table; in an Iceberg table, its field id
  std::string iceberg_type;          // as DDL spells it
  std::string source_type;           // as Iceberg does
  bool has_iceberg_default = false;  // `default_expression` stands for its field's write-default
  Identifier alias;                  // of an Iceberg table's column: its name in another case, which it also answers to

  std::string storage_name() const { return "c" + std::to_string(number); }
};

// Where an Iceberg table is. Its columns follow the metadata that this points at.
struct IcebergLink {
  enum class Source : std::uint8_t { Managed, Rest, Files, Delta };
  enum class Names : std::uint8_t { AsStored, Folded, Exact };

  Source source = Source::Managed;
  std::optional<ObjectId> volume;  // none: the data directory if it is managed, or else vended credentials
  std::optional<ObjectId> integration;
  std::string folder;             // a key in the volume; empty for a REST catalog's table
  std::string metadata_location;  // likewise, but a URL for a REST catalog's table
  std::string uuid;
  std::vector<std::string> remote_namespace;
  std::string remote_name;
  bool auto_refresh = false;
  Names names = Names::AsStored;
  delta::TableState delta;

  // Copied from the metadata, so that listings need not read it.
  int format_version = 2;
  std::int64_t snapshot_id = -1;  // -1: it has none
  std::optional<std::int64_t> row_count;
  std::string partition_by;     // as SQL
  std::string partition_specs;  // as JSON
  int spec_id = 0;
  std::string name_mapping;
};

// From a table's first stream on, its rows have keys that last. An ordinary table logs changes while it has streams.
struct ChangeTracking {
  bool is_logged = false;
  std::int64_t version = 0;     // counts the commits that were logged
  std::int64_t trimmed_to = 0;  // the log has only later versions
};

struct TableDefinition {
  bool transient = false;
  std::vector<TableColumn> columns;
  std::int64_t next_column_number = 0;
  Properties properties;
  std::optional<IcebergLink> iceberg;  // if it is set, the engine stores no rows
  std::optional<ChangeTracking> changes;
  bool is_received = false;  // in a database from a share: the provider has its rows, and the last word on its columns

  // By name, or else by alias. Null if there is none.
  const TableColumn* find_column(const Identifier& name) const;
};

// What the engine calls the table with this id.
inline std::string table_storage_name(ObjectId id) { return "table_" + std::to_string(id); }

struct SequenceDefinition {
  std::int64_t start = 1;
  std::int64_t step = 1;
  bool ordered = false;
  std::int64_t drawn = 0;  // how many values it had given when it was last stored
};

struct PythonHandler {
  std::string name;
  std::string runtime_version;
  std::vector<std::string> packages;
  std::vector<std::string> imports;
  ObjectId creator = 0;  // the user whose stage @~ is in `imports`
  bool has_end_partition = false;
};

// Of an external function, whose body is its URL.
struct RemoteService {
  ObjectId integration = 0;
  std::map<std::string, std::string> headers;
  std::vector<std::string> context_headers;  // names of functions
  std::optional<std::int64_t> max_batch_rows;
  std::string compression = "AUTO";
};

// A function or a procedure.
struct FunctionDefinition {
  struct Parameter {
    Identifier name;
    SqlType type;
    std::string default_expression;
  };

  std::vector<Parameter> parameters;
  SqlType result;
  std::vector<Parameter> columns;  // not empty for a table function, which has no `result`
  std::string body;
  bool secure = false;
  bool null_on_null_input = false;
  Properties properties;
  bool is_javascript = false;
  bool is_procedure = false;
  bool runs_as_caller = false;
  bool returns_table = false;  // a procedure may, with no `columns`
  std::optional<PythonHandler> python;
  std::optional<RemoteService> remote;

  bool is_sql() const { return !is_javascript && !python && !remote; }
};

// A pipe has one too, as its child, for the files that wait to be loaded.
struct StreamDefinition {
  enum class Mode : std::uint8_t { Standard, AppendOnly, InsertOnly };

  ObjectId source = 0;
  ObjectKind source_kind = ObjectKind::Table;
  Mode mode = Mode::Standard;
  // What is consumed: a version of the change log, the registry or the Delta log, or the id of an Iceberg snapshot.
  std::int64_t offset = 0;
  bool shows_initial_rows = false;       // until it is first consumed
  std::int64_t waiting_since_nanos = 0;  // of an ordinary table's oldest change after the offset
  bool has_lost_history = false;
};

struct TaskDefinition {
  std::string body;
  std::string condition;
  std::vector<ObjectId> predecessors;  // some may have been dropped
  std::optional<ObjectId> finalizes;
  Properties options;
  Properties parameters;  // of its session
  bool is_resumed = false;
  std::int64_t resumed_nanos = 0;
  std::int64_t suspended_nanos = 0;
  std::string suspension_reason;
  // Of a root.
  std::int64_t version = 0;
  std::string graph_digest;          // of that version
  std::int64_t failures = 0;         // in a row
  std::string last_good_group;       // of the last graph run that succeeded
  std::int64_t last_good_nanos = 0;  // when that was due
};

struct PipeDefinition {
  std::string copy;
  ObjectName table;  // fully qualified
  ObjectId stage = 0;
  std::string stage_url;  // as it was when the pipe was made
  std::string prefix;     // within the stage
  std::optional<std::string> pattern;
  bool auto_ingest = false;
  bool is_paused = false;
  EventChannel events;

  std::string folder() const { return prefix.substr(0, prefix.rfind('/') + 1); }
};

// Its contents are the grants to it, and its recipients have SELECT on it.
struct ShareDefinition {
  bool secure_objects_only = true;
};

// Someone outside, who reads shares with a token. The token is not kept.
struct RecipientDefinition {
  std::string token_digest;
  std::int64_t expires_nanos = 0;
};

// A server that offers shares to this one.
struct ProviderDefinition {
  std::string endpoint;  // without a last slash
  std::string sealed_token;
  std::vector<std::string> file_url_prefixes;  // where its files may be, other than on the endpoint's host
};

// The Iceberg metadata over the files of its parent, which is a Parquet or Delta table.
struct MirrorDefinition {
  std::optional<ObjectId> volume;  // none: the data directory
  std::string volume_url;
  std::string folder;  // a key in the volume; each version has a folder within
  std::int64_t version = 0;
  std::string metadata_key;
  std::string digest;  // of all that decides that metadata
};

struct AccountDefinition {};
struct RoleDefinition {};
struct DatabaseRoleDefinition {};

// A programmatic access token. Its secret is not kept.
struct AccessToken {
  Identifier name;
  std::string digest;
  std::optional<ObjectId> only_role;
  std::int64_t created_nanos = 0;
  std::int64_t expires_nanos = 0;
  bool disabled = false;
  std::string comment;
  std::string created_by;
  Identifier rotated_to;
};

struct UserDefinition {
  std::string login_name;  // in upper case
  std::string password_hash;
  std::string public_key;  // DER, in Base64
  std::string second_public_key;
  std::vector<AccessToken> tokens;
  bool disabled = false;
  // By name: they need not exist, and a default role is not thereby granted.
  Identifier default_role;
  Identifier default_warehouse;
  ObjectName default_namespace;
  bool all_secondary_roles = true;
  Properties parameters;  // what each of the user's sessions starts with
  Properties properties;
};

struct Grant {
  Privilege privilege = Privilege::Usage;
  ObjectId grantee = 0;
  bool grant_option = false;
  std::optional<ObjectId> granted_by;
  std::int64_t created_nanos = 0;
};

// On a database or schema: what each new object of this kind in it gets.
struct FutureGrant {
  ObjectKind kind = ObjectKind::Table;
  Grant grant;
};

// A managed Iceberg table, from its DROP until its files are deleted. It keeps its id, and its stage.
struct DroppedTableDefinition {
  TableDefinition table;
  ObjectId schema = 0;
  Identifier name;
  ObjectId owner = 0;
  std::vector<Grant> grants;
  std::int64_t dropped_nanos = 0;
  std::int64_t kept_until_nanos = 0;
  std::string volume_url;  // of the location that was active
};

struct CatalogObject {
  using Definition =
      std::variant<DatabaseDefinition, SchemaDefinition, WarehouseDefinition, ViewDefinition, FileFormatDefinition,
                   StageDefinition, ExternalTableDefinition, TableDefinition, SequenceDefinition, FunctionDefinition,
                   AccountDefinition, UserDefinition, RoleDefinition, DatabaseRoleDefinition, IntegrationDefinition,
                   VolumeDefinition, CatalogIntegrationDefinition, DroppedTableDefinition, StreamDefinition,
                   TaskDefinition, PipeDefinition, ShareDefinition, RecipientDefinition, ProviderDefinition,
                   MirrorDefinition>;

  ObjectId id = 0;
  ObjectId parent = kAccountId;
  Identifier name;
  std::int64_t created_nanos = 0;
  std::string comment;
  std::optional<SessionId> session;  // set for a temporary object, which is never stored
  Definition definition;
  std::optional<ObjectId> owner;  // a role; none for the account and the system roles
  std::vector<Grant> grants;
  std::vector<FutureGrant> future_grants;
  bool is_made_by_procedure = false;  // of a temporary object: with the rights of its owner, not of the session

  ObjectKind kind() const;
  // Null unless it is an Iceberg table.
  const IcebergLink* iceberg() const;
  bool has_rows_in_engine() const;
  // What tells functions of one name apart: "(NUMBER, VARCHAR)". Empty for other objects.
  std::string signature() const;

  template <class T>
  const T& as() const {
    return std::get<T>(definition);
  }
  template <class T>
  T& as() {
    return std::get<T>(definition);
  }
};

using ObjectPtr = std::shared_ptr<const CatalogObject>;

// Tables of every kind, views and streams share their names, and so do integrations.
ObjectKind name_space_of(ObjectKind kind);

}  // namespace tarn
