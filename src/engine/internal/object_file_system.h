// The one file system that DuckDB may read users' data through. A path alone opens nothing: the file must come
// with a reader that Tarn made, so no SQL text can reach one.
#pragma once

#include <duckdb.hpp>
#include <duckdb/common/open_file_info.hpp>

#include "storage/object_store.h"

namespace tarn::engine {

inline constexpr const char* kObjectFolder = "/tarn-objects/";

// Must outlive the handles that DuckDB opens on it.
struct SharedObject {
  std::shared_ptr<const ObjectReader> reader;
  std::uint64_t size = 0;

  duckdb::OpenFileInfo open_info();
};

duckdb::unique_ptr<duckdb::FileSystem> make_object_file_system();

}  // namespace tarn::engine
