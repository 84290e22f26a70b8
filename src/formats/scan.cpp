#include "formats/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/cast.h"

namespace tarn {

std::string pack_error(const SqlError& error) { return error.describe(); }

SqlError unpack_error(std::string_view packed) {
  // An ErrorKind borrows its state, so each distinct one is kept for good.
  static std::mutex mutex;
  static std::set<std::string, std::less<>> states;
  const std::scoped_lock lock(mutex);
  ErrorKind kind{0, *states.emplace(packed.substr(8, 5)).first};
  std::from_chars(packed.data(), packed.data() + 6, kind.code);
  return {kind, std::string(packed.substr(16))};
}

std::optional<std::size_t> csv_position(std::string_view key) {
  if (key.size() < 2 || key[0] != 'c' || key[1] == '0') return std::nullopt;
  std::uint32_t number = 0;
  const std::from_chars_result parsed = std::from_chars(key.data() + 1, key.data() + key.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != key.data() + key.size()) return std::nullopt;
  return number - 1;
}

SqlError ScanFault::located() const {
  std::string place = fmt::format("File '{}'", file);
  if (line > 0) place += fmt::format(", line {}", line);
  if (column > 0) place += fmt::format(", column {}", column);
  return {error.kind(), fmt::format("{}: {}", place, error.what())};
}

SqlError without_place(const SqlError& error, const std::string& file) {
  const std::string_view message = error.what();
  const std::string start = fmt::format("File '{}'", file);
  const std::size_t end = message.starts_with(start) ? message.find(": ", start.size()) : std::string_view::npos;
  return end == std::string_view::npos ? error : SqlError(error.kind(), std::string(message.substr(end + 2)));
}

bool is_marker_file(std::string_view key) {
  constexpr std::array<std::string_view, 6> kNames = {"_SUCCESS",  "_metadata", "_common_metadata",
                                                      ".DS_Store", "Thumbs.db", "desktop.ini"};
  const std::string_view name = key.substr(key.rfind('/') + 1);
  return std::ranges::contains(kNames, name) || name.ends_with(".crc") || name.starts_with("._") ||
         name.starts_with("_started_") || name.starts_with("_committed_") || name.ends_with("_$folder$");
}

void ScanLog::add(ScanFault fault) {
  const std::scoped_lock lock(mutex_);
  FileFaults& of_file = by_file_.try_emplace(fault.file, FileFaults{fault}).first->second;
  ++of_file.count;
  of_file.is_incomplete |= fault.skipped != ScanFault::Skipped::Record;
  if (fault.line < of_file.first.line) of_file.first = fault;
  if (faults_.size() < most_kept_) faults_.push_back(std::move(fault));
}

std::map<std::string, ScanLog::FileFaults> ScanLog::by_file() const {
  const std::scoped_lock lock(mutex_);
  return by_file_;
}

std::vector<ScanFault> ScanLog::faults() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ScanFault> sorted = faults_;
  // The place alone is not enough: one line may hold several records.
  const auto identity = [](const ScanFault& fault) {
    return std::tuple(std::string_view(fault.file), fault.line, fault.column, fault.skipped,
                      std::string_view(fault.error.what()));
  };
  std::ranges::sort(sorted, {}, identity);
  // A query may scan one file twice.
  sorted.erase(std::ranges::unique(sorted, {}, identity).begin(), sorted.end());
  return sorted;
}

ScanContext::ScanContext(const ScanSource& source, std::vector<FieldRequest> fields, ScanLog& log, Activity& activity)
    : source(source), cast_settings(source.settings), fields(std::move(fields)), log(log), activity(activity) {
  // Snowflake applies these only when it loads a table.
  if (!cast_settings.strict) cast_settings = source.format.for_casts(source.settings);
  // Ignoring these would misread a number.
  cast_settings.number_input = source.format.numbers;
}

std::shared_ptr<const ObjectReader> ScanContext::open(const ObjectInfo& file) const {
  return reads ? reads->open(file) : source.store->open(file);
}

void ScanContext::report(ScanFault fault) const {
  if (fault.error.kind() == errors::kStorageAccess || fault.error.kind() == errors::kCancelled)
    throw SqlError(fault.error);
  if (!source.skips_faults() || fault.error.kind() == errors::kLimitExceeded) throw fault.located();
  log.add(std::move(fault));
}

void ScanContext::bad_value(const FieldRequest& field, const std::function<SqlError()>& error, ColumnWriter& out,
                            std::size_t row) const {
  switch (field.on_bad_value) {
    case FieldRequest::OnBadValue::Fail: log.met_bad_value = true; throw error();
    case FieldRequest::OnBadValue::Describe: return out.set_text(row, pack_error(error()));
    case FieldRequest::OnBadValue::Null: return out.set_null(row);
  }
}

void ScanContext::write_field(const FieldRequest& field, VariantView value, ColumnWriter& out, std::size_t row,
                              const std::function<SqlError(const SqlError&)>& place) const {
  if (value.is_sql_null()) return out.set_null(row);
  if (field.on_bad_value != FieldRequest::OnBadValue::Describe) {
    if (cast_variant(value, field.type, cast_settings, out, row)) return;
  } else if (try_cast(Value::of_bytes(value.bytes()), SqlType::variant(), field.type, cast_settings)) {
    return out.set_null(row);
  }
  const auto error = [&] {
    const TypedValue source =
        field.from_text ? value.unwrap() : TypedValue{SqlType::variant(), Value::of_bytes(value.bytes())};
    return place(cast_error(source.value, source.type, field.type, cast_settings));
  };
  bad_value(field, error, out, row);
}

}  // namespace tarn
