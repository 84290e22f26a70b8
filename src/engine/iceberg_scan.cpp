#include "engine/iceberg_scan.h"

namespace tarn {

FileScan IcebergScan::of(std::shared_ptr<const iceberg::Scan> scan, std::string name, Settings settings,
                         bool has_lineage) {
  const iceberg::Table& table = scan->table();
  iceberg::Fields fields = table.metadata->row_fields(has_lineage);
  settings.strict = false;  // or a damaged file would be skipped
  FileScan result{std::move(name), {table.files.store(), FileFormat({FileType::Parquet}), std::move(settings)}};
  result.source.format.use_vectorized_scanner = true;
  result.source.is_live_listing = true;
  result.files = std::make_shared<FileSet>();
  result.iceberg = std::make_shared<const IcebergScan>(std::move(scan), std::move(fields));
  return result;
}

}  // namespace tarn
