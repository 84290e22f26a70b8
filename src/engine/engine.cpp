#include "engine/engine.h"

#include <duckdb/main/valid_checker.hpp>
#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/optimizer/optimizer_extension.hpp>
#include <duckdb/planner/planner.hpp>

#include "base/result_set.h"
#include "engine/internal/failed_appends.h"
#include "engine/internal/functions.h"
#include "engine/internal/iceberg_files.h"
#include "engine/internal/join_filters.h"
#include "engine/internal/object_file_system.h"
#include "engine/internal/running_program.h"
#include "engine/internal/vectors.h"
#include "engine/internal/whole_blocks.h"
#include "formats/file_writer.h"

namespace tarn {
namespace {

using duckdb::LogicalOperatorType;

// Snowflake's name for an operator; empty for one that its plans do not show.
std::string_view operation_name(LogicalOperatorType type) {
  switch (type) {
    case LogicalOperatorType::LOGICAL_FILTER: return "Filter";
    case LogicalOperatorType::LOGICAL_AGGREGATE_AND_GROUP_BY:
    case LogicalOperatorType::LOGICAL_DISTINCT: return "Aggregate";
    case LogicalOperatorType::LOGICAL_WINDOW: return "WindowFunction";
    case LogicalOperatorType::LOGICAL_UNNEST: return "Flatten";
    case LogicalOperatorType::LOGICAL_LIMIT: return "Limit";
    case LogicalOperatorType::LOGICAL_ORDER_BY: return "Sort";
    case LogicalOperatorType::LOGICAL_TOP_N: return "SortWithLimit";
    case LogicalOperatorType::LOGICAL_GET: return "TableScan";
    case LogicalOperatorType::LOGICAL_EXPRESSION_GET: return "ValuesClause";
    case LogicalOperatorType::LOGICAL_CROSS_PRODUCT: return "CartesianJoin";
    case LogicalOperatorType::LOGICAL_DELIM_JOIN:
    case LogicalOperatorType::LOGICAL_COMPARISON_JOIN:
    case LogicalOperatorType::LOGICAL_ANY_JOIN:
    case LogicalOperatorType::LOGICAL_ASOF_JOIN: return "Join";
    case LogicalOperatorType::LOGICAL_UNION: return "UnionAll";
    case LogicalOperatorType::LOGICAL_EXCEPT: return "Except";
    case LogicalOperatorType::LOGICAL_INTERSECT: return "Intersect";
    case LogicalOperatorType::LOGICAL_MATERIALIZED_CTE: return "WithClause";
    case LogicalOperatorType::LOGICAL_RECURSIVE_CTE: return "RecursiveWithClause";
    case LogicalOperatorType::LOGICAL_CTE_REF: return "WithReference";
    case LogicalOperatorType::LOGICAL_EMPTY_RESULT: return "EmptyResult";
    default: return "";
  }
}

void add_steps(const duckdb::LogicalOperator& plan, std::size_t parent, std::vector<PlanStep>& steps) {
  if (const std::string_view name = operation_name(plan.type); !name.empty()) {
    PlanStep step{parent, std::string(name)};
    if (plan.type == LogicalOperatorType::LOGICAL_GET) step.files = engine::files_of(plan.Cast<duckdb::LogicalGet>());
    if (step.files) step.operation = "ExternalScan";
    parent = steps.size();
    steps.push_back(std::move(step));
  }
  for (const auto& child : plan.children) add_steps(*child, parent, steps);
}

class DuckConnection final : public Connection {
 public:
  DuckConnection(duckdb::DuckDB& database, std::string spill_folder)
      : connection_(database), spill_folder_(std::move(spill_folder)) {}

  RowSourcePtr run(const Program& program, ScanLog& log, Activity& activity) override {
    auto rows = std::make_shared<ResultSet>(program.columns, spill_folder_);
    stream(program, log, activity,
           [&](std::span<const ColumnView> columns, std::size_t count) { rows->append(columns, count); });
    return rows;
  }

  void stream(const Program& program, ScanLog& log, Activity& activity, const VisitBatch& visit) override {
    with_program({program, log, activity}, [&] {
      const auto result = connection_.SendQuery(program.sql);
      if (result->HasError()) result->ThrowError();
      engine::check_types(result->types, program.columns);
      while (const auto chunk = result->FetchRaw()) {
        activity.throw_if_cancelled();
        if (chunk->size() == 0) break;
        if (!program.columns.empty()) visit(engine::ChunkView(*chunk).columns(), chunk->size());
      }
      if (result->HasError()) result->ThrowError();
    });
  }

  void run_into(RowSink& sink, const Program& program, ScanLog& log, Activity& activity) override {
    with_program({program, log, activity}, [&] { engine::copy_into(sink, program, connection_); });
  }

  std::unique_ptr<FileWriterFactory> parquet_writers(const ParquetLayout& layout) override {
    return engine::make_parquet_writers(*connection_.context, layout);
  }

  std::vector<PlanStep> explain(const Program& program) override {
    ScanLog log;
    Activity activity;
    std::vector<PlanStep> steps = {{.operation = "Result"}};
    duckdb::ClientContext& context = *connection_.context;
    with_program({program, log, activity}, [&] {
      auto statements = connection_.ExtractStatements(program.sql);
      context.RunFunctionInTransaction([&] {
        duckdb::Planner planner(context);
        planner.CreatePlan(std::move(statements[0]));
        add_steps(*duckdb::Optimizer(*planner.binder, context).Optimize(std::move(planner.plan)), 0, steps);
      });
    });
    return steps;
  }

  std::vector<FileColumn> parquet_columns(const ScanSource& source, const ObjectInfo& file) override {
    return engine::read_parquet_columns(*connection_.context, source, file);
  }

  void read_parquet_footers(const ScanSource& source, std::span<const ObjectInfo> files, const Activity& activity,
                            const VisitFooter& visit) override {
    engine::read_parquet_footers(*connection_.context, source, files, activity, visit);
  }

  void list_deleted_rows(const FileScan& scan, Activity& activity,
                         const std::function<void(const iceberg::Task&, std::vector<std::uint64_t>)>& visit) override {
    ScanLog log;
    const ScanContext context(scan.source, {}, log, activity);
    const engine::IcebergFiles files(scan.iceberg->scan->plan({}, activity));
    for (const iceberg::Task& task : files.tasks())
      visit(task, files.deleted_rows(*connection_.context, scan, context, task));
  }

  bool transaction_is_lost() const override {
    duckdb::TransactionContext& transaction = connection_.context->transaction;
    return !transaction.HasActiveTransaction() || duckdb::ValidChecker::IsInvalidated(transaction.ActiveTransaction());
  }

  void interrupt() override { connection_.Interrupt(); }

 private:
  template <class Work>
  void with_program(engine::RunningProgram running, const Work& work) {
    const engine::ProgramScope scope(*connection_.context, running);
    try {
      work();
    } catch (const SqlError&) {
      // Other threads may still be reading the program.
      connection_.context->CancelTransaction();
      throw;
    } catch (const std::exception& exception) {
      connection_.context->CancelTransaction();
      throw running.translate(duckdb::ErrorData(exception));
    }
  }

  duckdb::Connection connection_;
  std::string spill_folder_;
};

void configure(duckdb::DBConfig& config, const EngineOptions& options) {
  config.SetOptionByName("autoinstall_known_extensions", false);
  config.SetOptionByName("autoload_known_extensions", false);
  config.SetOptionByName("allow_community_extensions", false);
  config.SetOptionByName("enable_external_file_cache", false);
  config.SetOptionByName("max_expression_depth", duckdb::Value::UBIGINT(100 * errors::kMaxNesting));
  // Up to this many keys, a join hands each to the scan on its other side, and not just their range.
  config.SetOptionByName("dynamic_or_filter_threshold", duckdb::Value::UBIGINT(1000));
  if (!options.database_file.empty()) config.file_system = engine::file_system_guarding(options.database_file);
  config.options.temporary_directory = options.spill_folder;
  if (options.threads) config.options.maximum_threads = *options.threads;
  if (options.memory_limit) config.options.maximum_memory = *options.memory_limit;
  // It takes two scans that were pruned differently for the same one.
  config.options.disabled_optimizers.insert(duckdb::OptimizerType::COMMON_SUBPLAN);

  duckdb::OptimizerExtension last_pass;
  last_pass.optimize_function = [](duckdb::OptimizerExtensionInput& input,
                                   duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    engine::mark_fallible_kernels(*plan);
    engine::choose_leading_keys(*plan);
    engine::arrange_join_filters(input.optimizer, *plan);
  };
  duckdb::OptimizerExtension::Register(config, last_pass);
}

void lock_down(duckdb::DuckDB& database) {
  duckdb::Connection connection(database);
  const auto result = connection.Query(std::string("SET allowed_directories = ['") + engine::kObjectFolder +
                                       "']; SET enable_external_access = false; SET lock_configuration = true");
  if (result->HasError()) result->ThrowError();
}

}  // namespace

void engine::check_types(const duckdb::vector<duckdb::LogicalType>& computed, const std::vector<ColumnInfo>& columns) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (computed[i] == engine_type(columns[i].type)) continue;
    throw errors::internal("column " + columns[i].name + " is " + columns[i].type.sql() + " but was computed as " +
                           computed[i].ToString());
  }
}

struct Engine::Instance {
  duckdb::DuckDB database;
  std::string spill_folder;
};

Engine::Engine(const EngineOptions& options) {
  try {
    duckdb::DBConfig config;
    configure(config, options);
    const std::string file = options.database_file.empty() ? ":memory:" : options.database_file;
    instance_ = std::make_unique<Instance>(duckdb::DuckDB(file, &config), options.spill_folder);
    duckdb::DuckDB& database = instance_->database;
    engine::forget_texts_of_failed_appends(*database.instance);
    database.GetFileSystem().RegisterSubSystem(engine::make_object_file_system());
    duckdb::ExtensionLoader loader(*database.instance, "tarn");
    engine::register_scalar_functions(loader);
    engine::register_file_scan(loader);
    engine::register_row_scan(loader);
    engine::register_sink(loader);
    lock_down(database);
  } catch (const std::exception& exception) {
    throw engine::translate_engine_error(duckdb::ErrorData(exception));
  }
}

Engine::~Engine() = default;

bool Engine::is_usable() const { return !duckdb::ValidChecker::IsInvalidated(*instance_->database.instance); }

std::unique_ptr<Connection> Engine::connect() {
  return std::make_unique<DuckConnection>(instance_->database, instance_->spill_folder);
}

}  // namespace tarn
