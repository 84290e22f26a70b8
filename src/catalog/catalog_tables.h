// Runs the catalog's own statements on the engine. For one thread at a time.
#pragma once

#include "engine/engine.h"
#include "engine/row_sink.h"

namespace tarn {

inline constexpr SqlType kCounterType = SqlType::number(18, 0);
inline constexpr SqlType kInstantType = SqlType::timestamp_ltz();

inline TypedValue counter(std::int64_t value) { return {kCounterType, Value::of_integer(value)}; }
inline TypedValue instant_value(Int128 nanos) { return {kInstantType, Value::of_integer(nanos)}; }
inline TypedValue text_value(std::string_view text) { return {SqlType::text(), Value::of_bytes(text)}; }
inline std::int64_t counter_in(const Value& value) { return static_cast<std::int64_t>(value.as_integer()); }

class CatalogTables {
 public:
  explicit CatalogTables(Engine& engine) : connection_(engine.connect()) {}

  // In `sql`, tarn_constant(n) is values[n], and tarn_rows(0) is `rows`.
  void execute(std::string sql, std::vector<TypedValue> values = {}, RowSourcePtr rows = nullptr) {
    Program program{.sql = std::move(sql), .constants = std::move(values)};
    if (rows) program.row_sources.push_back(std::move(rows));
    run(program);
  }

  RowSourcePtr query(std::string sql, std::vector<ColumnInfo> columns, std::vector<TypedValue> values = {}) {
    return run({.sql = std::move(sql), .columns = std::move(columns), .constants = std::move(values)});
  }

  // `visit` may be called on any thread, one batch at a time. No copy of the rows is made on their way to it.
  void stream(std::string sql, std::vector<ColumnInfo> columns, std::vector<TypedValue> values,
              const VisitBatch& visit) {
    ScanLog log;
    Activity activity;
    VisitingSink sink(visit);
    connection_->run_into(sink, {.sql = std::move(sql), .columns = std::move(columns), .constants = std::move(values)},
                          log, activity);
  }

 private:
  class VisitingSink final : public RowSink, RowSink::Lane {
   public:
    explicit VisitingSink(const VisitBatch& visit) : visit_(visit) {}
    bool keeps_order() const override { return true; }
    RowSink::Lane& open_lane() override { return *this; }
    void append(std::span<const ColumnView> columns, std::size_t rows) override { visit_(columns, rows); }
    void finish() override {}

   private:
    const VisitBatch& visit_;
  };

  RowSourcePtr run(const Program& program) {
    ScanLog log;
    Activity activity;
    return connection_->run(program, log, activity);
  }

  std::unique_ptr<Connection> connection_;
};

}  // namespace tarn
