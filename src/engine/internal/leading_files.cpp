#include "engine/internal/leading_files.h"

#include "base/column_buffer.h"
#include "engine/internal/delta_files.h"
#include "engine/internal/vectors.h"
#include "formats/delta/file_facts.h"

namespace tarn::engine {
namespace {

// Null unless the log has the ranges of just these values.
const delta::Field* logged_column(const FileScan& scan, const FieldRequest& field) {
  const delta::Field* source = field.path.size() == 1 ? delta_column_of(scan, field) : nullptr;
  const bool is_plain = field.on_bad_value == FieldRequest::OnBadValue::Fail && !field.type.is_semi_structured();
  return source != nullptr && is_plain && source->type == field.type ? source : nullptr;
}

std::optional<ColumnRange> only_value(const FileScan& scan, const FileEntry& file, const ScanColumn& column) try {
  ColumnBuffer cell(column.field.type.physical(), 1);
  write_file_value(scan, file, column, cell.writer(), 0);
  const Value value = cell.view().value(0);
  return ColumnRange{value, value, value.is_null(), !value.is_null()};
} catch (const SqlError&) {
  return std::nullopt;  // its rows will raise this
}

}  // namespace

// Not FLOAT, since NaN is in no order here.
bool can_lead(const FileScan& scan, const ScanColumn& column) {
  if (scan.iceberg || column.field.type.is(TypeId::Float)) return false;
  return is_known_per_file(scan, column) || logged_column(scan, column.field) != nullptr ||
         statistics_key(scan, column).has_value();
}

LeadingFiles::LeadingFiles(const FileScan& scan, LeadingKey key, const KeptFiles& kept) : key_(std::move(key)) {
  const ScanColumn& column = *key_.column;
  const bool is_per_file = is_known_per_file(scan, column);
  const delta::Field* logged = logged_column(scan, column.field);
  const std::optional<FileStatistics::ColumnKey> learned = statistics_key(scan, column);
  const bool is_per_run = is_per_file && is_known_per_run(column);
  for (const FileRun run : is_per_run ? kept.runs() : kept.singles()) {
    const FileEntry& file = run.front();
    runs_.push_back(rank(run, is_per_file         ? only_value(scan, file, column)
                              : logged != nullptr ? delta::FileFacts(file.partition).range_of(*logged)
                                                  : scan.statistics->range_of(file.object, *learned)));
  }
  std::ranges::stable_sort(runs_, [&](const RankedRun& left, const RankedRun& right) {
    return left.promise != right.promise ? left.promise < right.promise : std::is_lt(order(left.best, right.best));
  });
}

LeadingFiles::RankedRun LeadingFiles::rank(FileRun files, std::optional<ColumnRange> range) const {
  if (!range || (key_.nulls_first && range->may_have_nulls)) return {files};
  if (!range->may_have_values) return {files, Promise::None};
  Value& best = key_.descending ? range->most : range->least;
  return best.is_null() ? RankedRun{files} : RankedRun{files, Promise::Bounded, std::move(best)};
}

std::partial_ordering LeadingFiles::order(const Value& left, const Value& right) const {
  const Physical physical = key_.column->field.type.physical();
  return key_.descending ? order_of(right, left, physical) : order_of(left, right, physical);
}

std::vector<FileRun> LeadingFiles::runs() const {
  std::vector<FileRun> runs;
  runs.reserve(runs_.size());
  for (const RankedRun& run : runs_) runs.push_back(run.files);
  return runs;
}

bool LeadingFiles::is_beaten(std::size_t run) const {
  const auto& [files, promise, best] = runs_[run];
  if (promise == Promise::Unbounded || !key_.last_kept->initialized) return false;
  if (promise == Promise::None) return true;
  const std::scoped_lock lock(key_.last_kept->lock);
  const std::partial_ordering place = order(best, own_value(key_.last_kept->filter->constant));
  return key_.is_only_key ? std::is_gteq(place) : std::is_gt(place);
}

}  // namespace tarn::engine
