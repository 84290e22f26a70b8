#include "commands/trino/leases.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/served_catalog.h"
#include "commands/passwords.h"
#include "iceberg/updates.h"

namespace tarn {
namespace {

// Clients insist on a place for the metadata, and tell versions apart by it, but do not read it.
iceberg::Json lease_answer(const iceberg::Metadata& metadata) {
  return {{"metadata", *metadata.document},
          {"metadata-location",
           fmt::format("{}/metadata/lent-{}.metadata.json", metadata.location, metadata.last_sequence)},
          {"config", iceberg::Json::object()}};
}

}  // namespace

TableLeases::Lease::Lease(TableLeases& leases, iceberg::MetadataPtr metadata, Use use)
    : leases_(leases), name_("t_" + ascii_lower(random_secret(32))), metadata_(std::move(metadata)), use_(use) {
  const std::scoped_lock lock(leases_.mutex_);
  leases_.leases_[name_] = this;
}

TableLeases::Lease::~Lease() {
  const std::scoped_lock lock(leases_.mutex_);
  leases_.leases_.erase(name_);
}

iceberg::MetadataPtr TableLeases::Lease::metadata() const {
  const std::scoped_lock lock(leases_.mutex_);
  return metadata_;
}

TableLeases::Lease& TableLeases::require(const std::string& name) const {
  if (!leases_.contains(name)) throw NotServed(ObjectKind::Table, name);
  return *leases_.at(name);
}

iceberg::Json TableLeases::load(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return lease_answer(*require(name).metadata_);
}

iceberg::Json TableLeases::commit(const std::string& name, const iceberg::Json& request) {
  const std::scoped_lock lock(mutex_);
  Lease& lease = require(name);
  if (lease.use_ != Use::Write) throw SqlError(errors::kNotAllowed, "The statement only reads this table.");
  iceberg::Commit commit;
  commit.requirements = iceberg::list_in(request, "requirements");
  commit.updates = iceberg::list_in(request, "updates");
  lease.metadata_ = iceberg::apply_commit(lease.metadata_.get(), "", commit, current_ms());
  return lease_answer(*lease.metadata_);
}

}  // namespace tarn
