// DuckDB and Thrift throw their own exceptions for a damaged Parquet file; here they become SqlError.
#pragma once

#include <fmt/format.h>

#include "base/text.h"
#include "engine/internal/object_file_system.h"
#include "formats/typed_reader.h"

namespace tarn::engine {

template <class Work>
std::invoke_result_t<Work> translating(const Work& work) {
  try {
    return work();
  } catch (const SqlError&) {
    throw;
  } catch (const std::exception& exception) {
    const duckdb::ErrorData error(exception);
    if (error.Type() == duckdb::ExceptionType::OUT_OF_MEMORY || error.Type() == duckdb::ExceptionType::INTERRUPT) throw;
    std::string detail = error.RawMessage().substr(0, error.RawMessage().find('\n'));
    detail = duckdb::StringUtil::Replace(detail, std::string(kObjectFolder) + "file", "...");
    throw SqlError(kMalformedFile, fmt::format("Cannot read it as Parquet: {}. Check TYPE, PATTERN and "
                                               "REPLACE_INVALID_CHARACTERS.",
                                               abbreviate(detail)));
  }
}

}  // namespace tarn::engine
