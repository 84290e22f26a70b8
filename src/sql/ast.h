// The syntax tree of statements.
#pragma once

#include "base/object_kind.h"
#include "sql/ast_dml.h"
#include "sql/ast_query.h"

namespace tarn::ast {

namespace script {
struct Block;
}

// The word before INTEGRATION, if there is one.
enum class IntegrationCategory : std::uint8_t { Any, Storage, Notification, Api };

// The object that a statement names. DROP, ALTER and DESCRIBE of kind Table may reach an external table.
struct Target {
  ObjectKind kind = ObjectKind::Table;
  ObjectName name;
  bool if_exists = false;
  SourceSpan span;
  std::vector<TypeName> argument_types;  // of a function or procedure
  IntegrationCategory category = IntegrationCategory::Any;
};

// What every CREATE starts with.
struct CreateHead {
  enum class OnConflict : std::uint8_t { Fail, Replace, Keep, Alter };  // OR REPLACE, IF NOT EXISTS, OR ALTER
  ObjectKind kind = ObjectKind::Table;
  ObjectName name;
  OnConflict on_conflict = OnConflict::Fail;
  bool temporary = false;  // also TEMP and VOLATILE
  bool transient = false;
  SourceSpan span;  // of the name
  bool copy_grants = false;
  IntegrationCategory category = IntegrationCategory::Any;
};

// The kinds that have only a name and options. A sequence's START [WITH] n and INCREMENT [BY] n are the options START
// and INCREMENT; ORDER and NOORDER are ORDER = TRUE and FALSE. WITH MANAGED ACCESS is MANAGED_ACCESS = TRUE.
struct CreateObject {
  CreateHead head;
  Options options;
};

struct ViewColumn {
  Identifier name;
  std::string comment;
};
struct CreateView {
  CreateHead head;
  bool secure = false;
  std::vector<ViewColumn> columns;
  Options options;
  QueryPtr query;
  std::string query_source;
};

// AUTOINCREMENT and IDENTITY
struct Identity {
  std::int64_t start = 1;
  std::int64_t step = 1;
};
struct ColumnDefinition {
  Identifier name;
  TypeName type;  // TypeId::Null if it is left out, which only CREATE TABLE ... AS allows
  bool not_null = false;
  bool primary_key = false;       // also set from a PRIMARY KEY (...) clause of the table
  bool unique = false;            // likewise
  ExprPtr expression;             // AS <expr>
  std::string expression_source;  // without the parentheses around it
  std::string comment;
  SourceSpan span;  // of the name
  ExprPtr default_value;
  std::string default_source;
  std::optional<Identity> identity;
  std::string type_source;  // for an Iceberg table, whose types are others
};
struct IcebergType {
  std::string type;  // as Iceberg spells it: long, decimal(9, 2), struct
  std::vector<IcebergType> children;
  std::string name;  // of a child
  bool required = false;
};
// A column, or a transform of one, in PARTITION BY of an Iceberg table.
struct PartitionTerm {
  Identifier column;
  std::string transform;  // as Iceberg spells it: identity, day, bucket[16]
  SourceSpan span;
};
// One of `columns`, `like`, `clone` and `template_query` gives the columns, unless `query` alone does.
// An Iceberg table may have none of them.
struct CreateTable {
  CreateHead head;
  std::vector<ColumnDefinition> columns;
  QueryPtr query;  // AS
  std::optional<Target> like;
  std::optional<Target> clone;
  QueryPtr template_query;  // USING TEMPLATE (query)
  Options options;          // CLUSTER BY (a, b) is CLUSTER_BY = 'a, b'
  std::vector<PartitionTerm> partition_by;
};
struct CreateExternalTable {
  CreateHead head;
  std::vector<ColumnDefinition> columns;
  QueryPtr template_query;  // USING TEMPLATE (query), instead of `columns`
  std::vector<Identifier> partition_by;
  std::optional<StageRef> location;
  Options options;  // every other NAME = value clause
};

struct FunctionParameter {
  Identifier name;
  TypeName type;
  std::string default_source;
};
// Also CREATE PROCEDURE. EXECUTE AS CALLER is the option EXECUTE_AS = CALLER, in ALTER too.
struct CreateFunction {
  CreateHead head;
  bool secure = false;
  std::vector<FunctionParameter> parameters;
  std::optional<TypeName> result;          // empty for RETURNS TABLE
  std::vector<FunctionParameter> columns;  // of RETURNS TABLE
  Options options;                         // the clauses of words, such as IMMUTABLE, too
  std::string body;                        // of an external function, its URL
  SourceSpan body_span;
  bool is_external = false;
};

struct CreateStream {
  CreateHead head;
  Target source;                   // or the stream that it is a CLONE of
  std::optional<Target> start_at;  // AT(STREAM => ...)
  Options options;
};
// Its statement and its condition are kept as they were written.
struct CreateTask {
  CreateHead head;
  Options options;
  std::vector<Target> after;
  std::string condition;
  std::string body;
};
// The actions of ALTER TASK that other kinds lack.
struct AlterTask {
  enum class Action : std::uint8_t { Resume, Suspend, AddAfter, RemoveAfter, SetBody, SetCondition };
  Target target;
  Action action = Action::Resume;
  std::vector<Target> tasks;
  std::string text;  // empty for REMOVE WHEN
};
struct ExecuteTask {
  Target target;
  bool retries_last = false;
  Options options;  // of USING
};
struct CreatePipe {
  CreateHead head;
  Options options;
  std::string copy;
};
struct RefreshPipe {
  Target target;
  Options options;
};

struct Drop {
  Target target;
  bool restrict = false;
  bool purge = false;
};
struct Undrop {
  Target target;
};
struct Rename {
  Target target;
  ObjectName new_name;
};
// Also COMMENT ON ... IS, as the option COMMENT; and ALTER VIEW ... SET SECURE, as SECURE = TRUE.
struct SetOptions {
  Target target;
  Options options;
};
// The options have names and spans, and no values.
struct UnsetOptions {
  Target target;
  Options options;
};
// ALTER WAREHOUSE w SUSPEND | RESUME [IF SUSPENDED]. With no name, it is the current one.
struct SwitchWarehouse {
  Target target;
  bool resume = false;
  bool if_suspended = false;
};
// ALTER STAGE s REFRESH [SUBPATH = 'p'] and ALTER EXTERNAL TABLE t REFRESH ['p']
struct Refresh {
  Target target;
  std::string path;
};
// ADD FILES and REMOVE FILES
struct ChangeFiles {
  Target target;
  bool add = true;
  std::vector<std::string> paths;
};
struct AddPartition {
  Target target;
  std::vector<std::pair<Identifier, std::string>> values;
  std::string location;
};
struct DropPartition {
  Target target;
  std::string location;
};
struct AddColumns {
  Target target;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
};
struct RenameColumn {
  Target target;
  Identifier from;
  Identifier to;
};
struct DropColumns {
  Target target;
  bool if_exists = false;
  std::vector<Identifier> columns;
};

// One change of ALTER TABLE t ALTER | MODIFY [COLUMN] c ... COMMENT ON COLUMN gives one too.
struct ColumnChange {
  Identifier column;
  std::optional<bool> not_null;  // SET | DROP NOT NULL
  std::optional<TypeName> type;  // [SET DATA] TYPE
  bool drop_default = false;
  std::optional<std::string> comment;  // UNSET COMMENT is an empty one
  SourceSpan span;
  std::string type_source;
  std::string write_default_source;  // SET WRITE DEFAULT
};
struct AlterColumns {
  Target target;
  std::vector<ColumnChange> changes;
};
struct SwapTables {
  Target target;
  Target other;
};
struct Truncate {
  Target target;
};

// ADD, DROP or, with both, REPLACE PARTITION BY.
struct ChangePartitioning {
  Target target;
  std::optional<PartitionTerm> dropped;
  std::optional<PartitionTerm> added;
};
struct UpgradeIcebergTable {
  Target target;
  int version = 3;
};
struct MaintainIcebergTable {
  enum class Work : std::uint8_t { Optimize, ExpireSnapshots, RemoveOrphans };
  Target target;
  Work work = Work::Optimize;
  ExprPtr older_than;
};
struct ChangeVersionTag {
  enum class Action : std::uint8_t { Create, CreateOrReplace, Replace, Drop };
  Target target;
  Action action = Action::Create;
  bool is_conditional = false;  // IF EXISTS or IF NOT EXISTS
  std::string name;
  std::optional<std::int64_t> version;
  std::optional<std::int64_t> timestamp_ms;
  std::optional<std::int64_t> retain_ms;
};
// ALTER EXTERNAL VOLUME ... ADD | REMOVE | UPDATE STORAGE_LOCATION
struct ChangeVolumeLocation {
  enum class Action : std::uint8_t { Add, Remove, Update };
  Target target;
  Action action = Action::Add;
  std::string name;  // not for Add
  Options options;
};
// ALTER DATABASE ... SUSPEND | RESUME DISCOVERY, or UPDATE LINKED_CATALOG. A list of namespaces is an option too.
struct ChangeCatalogLink {
  enum class Action : std::uint8_t { Suspend, Resume, Add, Remove, Unset, Set };
  Target target;
  Action action = Action::Set;
  Options options;
};

// CREATE DATABASE ... FROM SHARE provider.share
struct MountShare {
  CreateHead head;
  Target provider;
  Identifier share;
  Options options;
};

// ALTER SHARE ... ADD | REMOVE | SET ACCOUNTS. An account is a recipient.
struct ChangeShareAccounts {
  enum class Action : std::uint8_t { Add, Remove, Set };

  Target target;
  Action action = Action::Add;
  std::vector<Target> recipients;
};

// ALTER RECIPIENT ... ROTATE TOKEN
struct RotateRecipientToken {
  Target target;
  Options options;
};

// ALTER SESSION | ACCOUNT SET | UNSET
struct SetParameters {
  bool account = false;
  bool unset = false;
  Options options;
};
// SET, or with no values UNSET.
struct SetVariables {
  std::vector<Identifier> names;
  QueryPtr values;  // gives one row, with a column for each name
};
// A bare USE x is a database, and USE x.y a schema.
struct Use {
  Target target;
};

struct ShowFilter {
  enum class Scope : std::uint8_t { Default, Account, Database, Schema, Session, Table };
  bool terse = false;
  std::optional<std::string> like;
  Scope scope = Scope::Default;  // a bare IN x is a database, and IN x.y a schema
  ObjectName scope_name;         // empty: the current one
  std::optional<std::string> starts_with;
  std::optional<std::size_t> limit;
  std::optional<std::string> from;
  bool only_roots = false;  // of tasks
};
struct ShowObjects {
  ObjectKind kind = ObjectKind::Table;
  ShowFilter filter;
  IntegrationCategory category = IntegrationCategory::Any;  // Api also picks the external functions
};
// SHOW OBJECTS: tables and views.
struct ShowRelations {
  ShowFilter filter;
};
// SHOW COLUMNS, and the keys that columns make up. `table` is set by IN TABLE and IN VIEW.
struct ShowColumns {
  enum class Which : std::uint8_t { All, PrimaryKeys, UniqueKeys, ImportedKeys };
  Which which = Which::All;
  ShowFilter filter;
  std::optional<Target> table;
};
struct ShowParameters {
  ShowFilter filter;
};
struct ShowVariables {
  ShowFilter filter;
};
struct Describe {
  Target target;
  Options options;  // TYPE = COLUMNS | STAGE
};
// DESCRIBE RESULT 'id' | LAST_QUERY_ID()
struct DescribeResult {
  ExprPtr query_id;
};

// `local` is the path after file://, as written.
struct Put {
  std::string local;
  StageRef stage;
  Options options;
};
struct Get {
  StageRef stage;
  std::string local;
  Options options;
};
struct List {
  StageRef stage;
  Options options;
};
struct Remove {
  StageRef stage;
  Options options;
};

// COPY INTO @stage FROM ... A table after FROM becomes SELECT * FROM it.
struct CopyToStage {
  StageRef stage;
  QueryPtr query;
  ExprPtr partition_by;
  Options options;  // a bare HEADER is HEADER = TRUE
};
// Without FROM, `source` is the table's stage. With a transformation, it and its options are those inside the query.
struct CopyToTable {
  Target table;
  std::vector<ColumnName> columns;
  StageRef source;
  QueryPtr transformation;
  Options options;
};
// The source is a stage or a query.
struct CopyFiles {
  StageRef target;
  std::optional<StageRef> source;
  QueryPtr query;
  Options options;
};

// GRANT or REVOKE of privileges.
struct GrantPrivileges {
  enum class Reach : std::uint8_t { One, All, Future };
  enum class CurrentGrants : std::uint8_t { Unsaid, Copy, Revoke };
  bool revoke = false;
  std::vector<std::pair<std::string, SourceSpan>> privileges;  // empty: ALL
  Reach reach = Reach::One;
  ObjectKind kind = ObjectKind::Table;
  Target on;  // for All and Future, the database or schema
  Target grantee;
  bool grant_option = false;  // WITH GRANT OPTION, or GRANT OPTION FOR
  bool cascade = false;
  CurrentGrants current_grants = CurrentGrants::Unsaid;
};
struct GrantRoles {
  bool revoke = false;
  std::vector<Target> roles;
  Target grantee;
};
struct UseSecondaryRoles {
  bool all = false;
  std::vector<Target> roles;
};
// With no target, it is TO the current user.
struct ShowGrants {
  enum class Link : std::uint8_t { On, To, Of, FutureIn, FutureTo };
  Link link = Link::To;
  std::optional<Target> target;
};
// ALTER USER ... ADD | MODIFY | ROTATE | REMOVE PROGRAMMATIC ACCESS TOKEN. A user with no name is the current one.
struct ChangeToken {
  enum class Action : std::uint8_t { Add, Set, Unset, Rename, Rotate, Remove };
  Target user;
  Action action = Action::Add;
  Identifier name;
  Identifier new_name;
  Options options;
};
struct ShowTokens {
  Target user;
};

struct RunQuery {
  QueryPtr query;
};
struct Explain {
  enum class Format : std::uint8_t { Tabular, Text, Json };
  Format format = Format::Tabular;
  QueryPtr query;
};

struct RunBlock {
  std::shared_ptr<const script::Block> block;
};
struct CallProcedure {
  ObjectName name;
  std::vector<Argument> arguments;
  SourceSpan span;
  std::shared_ptr<const CreateFunction> anonymous;  // WITH name AS PROCEDURE ... CALL
};
struct ExecuteImmediate {
  ExprPtr text;
  Exprs arguments;  // of USING
};
// EXECUTE IMMEDIATE FROM
struct ExecuteFile {
  std::string path;  // @stage/path, or relative to the file that is running
  SourceSpan span;
};

using Statement =
    std::variant<RunQuery, Explain, CreateObject, CreateView, CreateExternalTable, Drop, Rename, SetOptions,
                 UnsetOptions, SwitchWarehouse, Refresh, ChangeFiles, AddPartition, DropPartition, AddColumns,
                 RenameColumn, DropColumns, SetParameters, Use, ShowObjects, ShowParameters, Describe, DescribeResult,
                 Put, Get, List, Remove, CreateTable, AlterColumns, SwapTables, Truncate, Insert, Update, Delete, Merge,
                 Transaction, CopyToStage, CopyToTable, CopyFiles, SetVariables, ShowVariables, CreateFunction,
                 ShowRelations, ShowColumns, GrantPrivileges, GrantRoles, UseSecondaryRoles, ShowGrants, ChangeToken,
                 ShowTokens, RunBlock, CallProcedure, ExecuteImmediate, ExecuteFile, Undrop, ChangePartitioning,
                 UpgradeIcebergTable, MaintainIcebergTable, ChangeVersionTag, ChangeVolumeLocation, ChangeCatalogLink,
                 CreateStream, CreateTask, AlterTask, ExecuteTask, CreatePipe, RefreshPipe, MountShare,
                 ChangeShareAccounts, RotateRecipientToken>;

}  // namespace tarn::ast
