// Rows to data files, and deleted positions to delete files. Failures throw SqlError.
#pragma once

#include <unordered_map>

#include "iceberg/change.h"
#include "iceberg/new_files.h"
#include "iceberg/row_shredder.h"

namespace tarn::iceberg {

struct WriteOptions {
  std::int64_t target_file_bytes = 0;
  bool has_partition_folders = false;
  bool has_lineage = false;  // each row ends in its id and the sequence number of its last change, or NULLs
};

// What the threads of one write share. It writes the table's current schema, by its default spec.
struct WriteLayout {
  WriteLayout(const Table& table, const WriteOptions& options, NewFiles& files, const Activity& activity);

  MetadataPtr metadata;
  std::string folder;
  WriteOptions options;
  NewFiles& files;
  const Activity& activity;
  RowShredder shredder;
};

// For one thread at a time.
class DataWriter {
 public:
  explicit DataWriter(const WriteLayout& layout);
  ~DataWriter();

  void append(std::span<const ColumnView> columns, RowNumbers rows);
  DataFiles finish();

 private:
  class OpenFile;
  struct Source {
    std::size_t column = 0;
    std::vector<const Field*> path;
  };

  Value partition_value(std::size_t field, std::span<const ColumnView> columns, std::uint32_t row) const;
  OpenFile& file_for(const std::string& key, const Partition& partition);
  void close_files_over_limits();

  const WriteLayout& layout_;
  const PartitionSpec& spec_;
  std::vector<Source> sources_;  // of each partition field
  std::unordered_map<std::string, std::unique_ptr<OpenFile>> open_;
  std::size_t memory_bytes_ = 0;
  std::size_t started_files_ = 0;
  DataFiles finished_;
};

struct DeletedPositions {
  DataFilePtr file;
  std::vector<std::uint64_t> positions;  // in order: all of the file's, not only the new ones
};

// A file for each data file in version 2, and one Puffin file of deletion vectors in version 3.
DataFiles write_deletes(const Table& table, const std::vector<DeletedPositions>& deleted, NewFiles& files);

}  // namespace tarn::iceberg
