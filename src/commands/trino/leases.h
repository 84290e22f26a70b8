// The tables that running statements have lent to Trino. Tarn's catalog serves each under a name that cannot be
// guessed, for as long as its statement runs. So Trino sees what the statement has bound, and needs no privileges of
// its own. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>

#include "iceberg/metadata.h"

namespace tarn {

inline constexpr std::string_view kLeaseNamespace = "tarn_statements";

class TableLeases {
 public:
  enum class Use : std::uint8_t { Read, Write };

  class Lease {
   public:
    Lease(TableLeases& leases, iceberg::MetadataPtr metadata, Use use);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    const std::string& name() const { return name_; }
    // With what Trino has committed, which nobody else sees.
    iceberg::MetadataPtr metadata() const;

   private:
    friend class TableLeases;

    TableLeases& leases_;
    std::string name_;
    iceberg::MetadataPtr metadata_;  // under the mutex of `leases_`
    Use use_;
  };

  // The catalog's answers. Each throws SqlError.
  iceberg::Json load(const std::string& name) const;
  iceberg::Json commit(const std::string& name, const iceberg::Json& request);

  std::atomic<bool> are_served = false;

 private:
  Lease& require(const std::string& name) const;

  mutable std::mutex mutex_;
  std::map<std::string, Lease*> leases_;
};

}  // namespace tarn
