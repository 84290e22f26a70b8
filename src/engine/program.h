// A query in DuckDB's SQL, with the things that its text refers to by number. No user's text is in the SQL.
//   tarn_constant(n)       constants[n]
//   tarn_call(n, ...)      kernels[n]
//   tarn_scan(n)           scans[n], with the columns sn_0, sn_1 ...
//   tarn_rows(n)           row_sources[n], with the columns f0, f1 ...
//   tarn_pack(list)        a list of VARIANTs as one ARRAY
//   tarn_unpack(array)     and the reverse
//   tarn_try(x)            x, or NULL where it fails
//   tarn_failure(x)        its error, or NULL where it has none
#pragma once

#include <string>
#include <vector>

#include "base/row_source.h"
#include "engine/file_scan.h"
#include "engine/kernel.h"

namespace tarn {

struct Program {
  struct TypedKernel {
    SqlType result;
    Kernel kernel;
  };

  std::string sql;
  std::vector<ColumnInfo> columns;
  std::vector<TypedValue> constants;
  std::vector<TypedKernel> kernels;
  std::vector<FileScan> scans;
  std::vector<RowSourcePtr> row_sources;
  bool catches_errors = false;  // it uses TRY
};

// How DuckDB's SQL spells the physical form of a type.
std::string engine_type_name(const SqlType& type);

}  // namespace tarn
