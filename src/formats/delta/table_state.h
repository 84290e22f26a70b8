// How far a Delta log has been read.
#pragma once

#include "formats/delta/schema.h"

namespace tarn::delta {

struct TableState {
  std::int64_t version = -1;  // -1: not at all
  // Of the log's file for that version. Another means that the table was replaced, or its log cleaned up.
  std::string last_etag;
  Metadata metadata;

  bool operator==(const TableState&) const = default;
};

}  // namespace tarn::delta
