// What a query wants from files, and how readers report what is wrong with them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "base/column.h"
#include "base/settings.h"
#include "base/variant.h"
#include "formats/file_format.h"
#include "formats/range_filter.h"
#include "storage/object_store.h"

namespace tarn {

// The part of each record at `path` (all of it, if empty), cast to `type`.
struct FieldRequest {
  enum class OnBadValue : std::uint8_t {
    Fail,
    Null,
    Describe,  // the column is text: NULL for a good value, or the error in the form of `pack_error`
  };

  VariantPath path;
  SqlType type = SqlType::variant();
  bool from_text = false;  // cast as VARCHAR is, not as VARIANT: only the errors differ
  OnBadValue on_bad_value = OnBadValue::Fail;
  bool is_line_number = false;  // instead of all that, the line that a CSV or JSON record starts on

  SqlType output_type() const { return on_bad_value == OnBadValue::Describe ? SqlType::text() : type; }
  bool operator==(const FieldRequest&) const = default;
};

std::string pack_error(const SqlError& error);
SqlError unpack_error(std::string_view packed);

// The position (from 0) that a CSV key such as "c3" stands for.
std::optional<std::size_t> csv_position(std::string_view key);

struct ScanFault {
  enum class Skipped : std::uint8_t { Record, RestOfFile, File };

  SqlError error;
  Skipped skipped = Skipped::RestOfFile;
  std::string file;
  std::uint64_t line = 0;    // from 1; 0 if unknown
  std::uint64_t column = 0;  // likewise

  // The error with its place in front.
  SqlError located() const;
};
// Undoes `located`.
SqlError without_place(const SqlError& error, const std::string& file);

// Whether it is one that writers and desktops leave beside data, such as _SUCCESS or a .crc file.
bool is_marker_file(std::string_view key);
// A statement that names the very file gets it, and so does one in strict mode.
inline bool is_left_out_as_marker(std::string_view key, std::string_view asked_for, const Settings& settings) {
  return !settings.strict && key != asked_for && is_marker_file(key);
}

// What all the scans of one statement have met. Thread-safe.
class ScanLog {
 public:
  ScanLog() = default;
  explicit ScanLog(std::size_t most_kept) : most_kept_(most_kept) {}

  void add(ScanFault fault);
  // In order of file and line.
  std::vector<ScanFault> faults() const;

  struct FileFaults {
    ScanFault first;
    std::size_t count = 0;
    bool is_incomplete = false;  // more than single records was skipped
  };
  // Of all faults, also those that were not kept.
  std::map<std::string, FileFaults> by_file() const;

  std::atomic<bool> met_bad_value = false;

 private:
  std::size_t most_kept_ = 10'000;
  mutable std::mutex mutex_;
  std::vector<ScanFault> faults_;
  std::map<std::string, FileFaults> by_file_;
};

// The files of a stage or table, and how they are to be read.
struct ScanSource {
  // Snowflake skips bad data only in external tables, not in queries of a stage.
  bool skips_faults() const { return forgives_faults || (settings.strict && !is_live_listing); }

  std::shared_ptr<const ObjectStore> store;
  FileFormat format;
  Settings settings;
  std::size_t fields_expected = 0;  // the highest CSV position that the table or query reads
  bool has_required_field = false;  // the table declares a NOT NULL field
  // For COPY: the number of fields that each CSV record must have, if any; and whether to log faults and go on.
  std::size_t exact_field_count = 0;
  bool forgives_faults = false;
  bool is_live_listing = false;
  std::string refresh_statement;  // otherwise, what brings the list of files up to date
  bool skips_markers = false;
  bool checks_field_count = false;  // against what is usual in each CSV file, and at least `fields_expected`
};

// Shared by the threads of one scan.
struct ScanContext {
  ScanContext(const ScanSource& source, std::vector<FieldRequest> fields, ScanLog& log, Activity& activity);

  std::shared_ptr<const ObjectReader> open(const ObjectInfo& file) const;
  // Bad data fails the query; in strict mode it is logged, and the reader skips it. A limit, or a
  // bucket that cannot be read, always fails.
  void report(ScanFault fault) const;
  // Finishes a row whose value cannot be cast, as its request says. `error` is called only if it is needed.
  void bad_value(const FieldRequest& field, const std::function<SqlError()>& error, ColumnWriter& out,
                 std::size_t row) const;
  // Writes one row of a field. `place` says where the record is, should the value be bad.
  void write_field(const FieldRequest& field, VariantView value, ColumnWriter& out, std::size_t row,
                   const std::function<SqlError(const SqlError&)>& place) const;

  const ScanSource& source;
  Settings cast_settings;  // with the file format's DATE_FORMAT and its kin
  std::vector<FieldRequest> fields;
  ScanLog& log;
  Activity& activity;
  std::unique_ptr<ReadPlan> reads;  // null if the files were not announced
};

// A large file, cut so that several threads can read it.
class FileParts {
 public:
  virtual ~FileParts() = default;
  virtual std::size_t count() const = 0;
};

// One thread's reader, which goes from file to file and keeps its buffers. `Output` is what it writes fields to.
template <class Output>
class BasicRecordReader {
 public:
  virtual ~BasicRecordReader() = default;

  // Null if the file must be read whole.
  virtual std::shared_ptr<FileParts> split(const ObjectInfo& /*file*/) { return nullptr; }
  virtual void start_file(const ObjectInfo& file) = 0;
  // Parts are started in order, each as soon as it is handed out: this may wait for the start of the one before.
  virtual void start_part(const ObjectInfo& /*file*/, FileParts& /*parts*/, std::size_t /*part*/) {
    throw errors::internal("this format has no parts");
  }
  // Writes the next records, an output for each field; 0 at the end. Text stays valid until the next call.
  virtual std::size_t read(std::span<Output> fields) = 0;
  // Of the file that was just started. If not, its footer may tell the range of a field.
  virtual bool reads_every_row() const { return true; }
  virtual std::optional<ColumnRange> range_in_footer(const FieldRequest& /*field*/) const { return std::nullopt; }
  // How many records of the file come before those last read.
  virtual std::uint64_t records_before() const = 0;
  // The same for one of them.
  virtual std::uint64_t records_before_row(std::size_t row) const { return records_before() + row; }
};

using RecordReader = BasicRecordReader<ColumnWriter>;

}  // namespace tarn
