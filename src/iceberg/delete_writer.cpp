// Position delete files and deletion vectors.
#include <numeric>

#include "base/column_buffer.h"
#include "formats/row_bitmap.h"
#include "iceberg/data_writer.h"
#include "iceberg/json.h"
#include "iceberg/new_files.h"

namespace tarn::iceberg {
namespace {

constexpr std::string_view kPuffinMagic = "PFA1";
constexpr int kPositionFieldId = 2'147'483'645;  // of `_pos`

// Under the data file's own spec, or it would not apply.
DataFile deletes_for(const DeletedPositions& deleted, const std::string& path, const std::string& format) {
  return {.content = Content::PositionDeletes,
          .path = path,
          .format = format,
          .spec_id = deleted.file->spec_id,
          .partition = deleted.file->partition,
          .records = std::ssize(deleted.positions),
          .referenced_path = deleted.file->path};
}

DataFilePtr write_positions(const DeletedPositions& deleted, const std::string& path, NewFiles& files) {
  static const RowShredder shredder(position_delete_fields());
  const std::unique_ptr<ObjectWriter> output = files.create(path);
  parquet::Writer writer(shredder.schema(), [&](std::string_view bytes) { output->write(bytes); });
  std::array<std::uint32_t, kBatchRows> all_rows;
  std::iota(all_rows.begin(), all_rows.end(), 0);
  ColumnBuffer paths(Physical::Bytes);
  ColumnBuffer positions(Physical::Int128);
  for (std::size_t first = 0; first < deleted.positions.size(); first += kBatchRows) {
    const RowNumbers rows = std::span(all_rows).first(std::min(kBatchRows, deleted.positions.size() - first));
    for (const std::uint32_t row : rows) {
      paths.writer().borrow_text(row, deleted.file->path);
      positions.writer().set_integer(row, deleted.positions[first + row]);
    }
    shredder.add(std::array{paths.view(), positions.view()}, rows, writer);
  }
  writer.finish();
  output->commit();
  DataFile file = deletes_for(deleted, path, "PARQUET");
  file.size = writer.size();
  file.metrics = shredder.metrics_of(writer, true);
  return std::make_shared<const DataFile>(std::move(file));
}

DataFiles write_vectors(const std::vector<DeletedPositions>& all_deleted, const std::string& path, NewFiles& files) {
  std::string bytes(kPuffinMagic);
  std::vector<DataFile> vectors;
  Json blobs = Json::array();
  for (const DeletedPositions& deleted : all_deleted) {
    DataFile& vector = vectors.emplace_back(deletes_for(deleted, path, "PUFFIN"));
    vector.blob_offset = std::ssize(bytes);
    bytes += framed_row_bitmap(deleted.positions);
    vector.blob_size = std::ssize(bytes) - *vector.blob_offset;
    const Properties properties = {{"referenced-data-file", deleted.file->path},
                                   {"cardinality", std::to_string(vector.records)}};
    blobs.push_back({{"type", "deletion-vector-v1"},
                     {"fields", Json::array({kPositionFieldId})},
                     {"snapshot-id", -1},
                     {"sequence-number", -1},
                     {"offset", *vector.blob_offset},
                     {"length", *vector.blob_size},
                     {"properties", properties}});
  }
  const std::string footer = print_document({{"blobs", std::move(blobs)}, {"properties", {{"created-by", "Tarn"}}}});
  const std::array<std::uint32_t, 2> size_and_flags = {static_cast<std::uint32_t>(footer.size()), 0};
  bytes.append(kPuffinMagic).append(footer);
  bytes.append(reinterpret_cast<const char*>(size_and_flags.data()), sizeof size_and_flags).append(kPuffinMagic);
  files.write(path, bytes);
  DataFiles written;
  for (DataFile& vector : vectors) {
    vector.size = std::ssize(bytes);
    written.push_back(std::make_shared<const DataFile>(std::move(vector)));
  }
  return written;
}

}  // namespace

DataFiles write_deletes(const Table& table, const std::vector<DeletedPositions>& deleted, NewFiles& files) {
  const auto path = [&](std::string_view extension) {
    return fmt::format("{}{}-deletes.{}", table.data_folder(), files.next_name(), extension);
  };
  if (table.metadata->format_version >= 3 && !deleted.empty()) return write_vectors(deleted, path("puffin"), files);
  DataFiles written;
  for (const DeletedPositions& of_file : deleted) written.push_back(write_positions(of_file, path("parquet"), files));
  return written;
}

}  // namespace tarn::iceberg
