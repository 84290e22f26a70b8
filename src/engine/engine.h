// The embedded DuckDB. It can open no file but its own, and loads no extension. Failures throw SqlError.
#pragma once

#include <memory>
#include <optional>

#include "engine/program.h"

namespace tarn {

namespace iceberg {
struct Field;
struct Task;
}  // namespace iceberg

class FileWriterFactory;
class RowSink;
struct ParquetLayout;

struct EngineOptions {
  std::string database_file;  // empty: in memory
  std::string spill_folder;
  std::optional<std::size_t> threads;
  std::optional<std::uint64_t> memory_limit;
};

// One operator of a plan. Parents come before their children.
struct PlanStep {
  struct Files {
    std::string object;
    std::size_t total = 0;
    std::size_t assigned = 0;
    std::uint64_t bytes_assigned = 0;
  };

  std::optional<std::size_t> parent;
  std::string operation;
  std::optional<Files> files;
};

// A top-level column of a Parquet file.
struct FileColumn {
  std::string name;
  SqlType type;
  bool nullable = true;
};

// A column that Iceberg has no type for is of the type "unknown", and its `doc` says what it is. An id of 0 is none.
using VisitFooter =
    std::function<void(const ObjectInfo& file, std::int64_t rows, const std::vector<iceberg::Field>& columns)>;
using VisitBatch = std::function<void(std::span<const ColumnView> columns, std::size_t rows)>;

// For one thread at a time, except `interrupt`.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual RowSourcePtr run(const Program& program, ScanLog& log, Activity& activity) = 0;
  // Hands each batch to `visit`, on this thread and in order, and keeps none.
  virtual void stream(const Program& program, ScanLog& log, Activity& activity, const VisitBatch& visit) = 0;
  // Hands the rows to `sink` on the threads that compute them, and keeps none.
  virtual void run_into(RowSink& sink, const Program& program, ScanLog& log, Activity& activity) = 0;
  // It must not outlive the connection.
  virtual std::unique_ptr<FileWriterFactory> parquet_writers(const ParquetLayout& layout) = 0;
  // Plans and prunes, and reads no file.
  virtual std::vector<PlanStep> explain(const Program& program) = 0;
  // From the file's footer, with the types that INFER_SCHEMA gives.
  virtual std::vector<FileColumn> parquet_columns(const ScanSource& source, const ObjectInfo& file) = 0;
  // Reads them side by side, and visits them in order on this thread.
  virtual void read_parquet_footers(const ScanSource& source, std::span<const ObjectInfo> files,
                                    const Activity& activity, const VisitFooter& visit) = 0;
  // For each file of a scan of an Iceberg table, the positions of its deleted rows, in order.
  virtual void list_deleted_rows(
      const FileScan& scan, Activity& activity,
      const std::function<void(const iceberg::Task&, std::vector<std::uint64_t>)>& visit) = 0;
  // A program that failed has undone the open transaction, unless it only read and the error was one of Tarn's own.
  virtual bool transaction_is_lost() const = 0;
  virtual void interrupt() = 0;
};

// Thread-safe. It must outlive its connections.
class Engine {
 public:
  explicit Engine(const EngineOptions& options);
  ~Engine();

  std::unique_ptr<Connection> connect();
  // False after a fault, such as a failed write of its file, that only reopening it can mend.
  bool is_usable() const;

 private:
  struct Instance;
  std::unique_ptr<Instance> instance_;
};

}  // namespace tarn
