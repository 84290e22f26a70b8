#include "plan/query_log.h"

#include <algorithm>

#include "base/text.h"

namespace tarn::plan {

bool may_oversee(const QueryRecord& record, Privilege on_warehouse, const Environment& environment) {
  const Rights& rights = *environment.session_rights;
  if (record.user_id == environment.principal.user || rights.includes(kAccountAdminId)) return true;
  if (record.user_id < 0 && rights.includes(-record.user_id)) return true;  // in a procedure that these roles own
  const ObjectPtr warehouse = record.warehouse_id ? environment.snapshot->get(*record.warehouse_id) : nullptr;
  return warehouse && rights.has(on_warehouse, *warehouse);
}

void QueryLog::start(QueryRecord record) {
  record.text = replace_invalid_utf8(record.text.substr(0, character_offset(record.text, kMostTextCharacters)));
  record.tag = replace_invalid_utf8(record.tag.substr(0, character_offset(record.tag, kMostTextCharacters)));
  const std::scoped_lock lock(mutex_);
  records_.push_front(std::move(record));
  if (records_.size() <= kMostRecords) return;
  // One that still runs stays, so that it can be found and cancelled.
  const auto oldest =
      std::find_if(records_.rbegin(), records_.rend(), [](const QueryRecord& old) { return old.outcome.has_value(); });
  if (oldest != records_.rend()) records_.erase(std::next(oldest).base());
}

void QueryLog::set_trino_query(std::string_view id, const std::string& trino_query_id) {
  const std::scoped_lock lock(mutex_);
  const auto record = std::ranges::find(records_, id, &QueryRecord::id);
  if (record != records_.end()) record->trino_query_id = trino_query_id;
}

void QueryLog::finish(const std::string& id, QueryRecord::Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  const auto record = std::ranges::find(records_, id, &QueryRecord::id);
  if (record != records_.end()) record->outcome = std::move(outcome);
}

std::vector<QueryRecord> QueryLog::latest(std::size_t most,
                                          const std::function<bool(const QueryRecord&)>& is_wanted) const {
  const std::scoped_lock lock(mutex_);
  std::vector<QueryRecord> found;
  for (const QueryRecord& record : records_) {
    if (found.size() == most) break;
    if (is_wanted(record)) found.push_back(record);
  }
  return found;
}

}  // namespace tarn::plan
