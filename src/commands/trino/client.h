// Runs one statement on a Trino cluster, through its client protocol.
#pragma once

#include "base/activity.h"
#include "catalog/objects.h"
#include "iceberg/json_fwd.h"
#include "plan/trino_emitter.h"

namespace tarn {

inline constexpr ErrorKind kTrinoFailure{90231, "58000"};
inline constexpr std::string_view kTrinoSecretPurpose = "trino warehouse";

struct TrinoCall {
  const CatalogObject& warehouse;
  const plan::TrinoQuery& query;
  std::vector<std::string> session_properties;  // as in "name=value"
  std::string trace_token;
  std::string lake_key;
  std::chrono::milliseconds time_limit{};  // of one request
  std::function<void(const std::string& id)> on_start;
  std::function<void(const iceberg::Json& rows)> on_rows;  // an array of arrays
};

// Returns when Trino has finished. Otherwise it throws SqlError, and has told Trino to stop.
void call_trino(const TrinoCall& call, Activity& activity);

}  // namespace tarn
