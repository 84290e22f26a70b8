#include "commands/login_throttle.h"

#include <algorithm>

#include "base/digest.h"

namespace tarn {
namespace {

// A client chooses the name, and with it the length.
std::string key_of(std::string_view login_name) { return digest_of(login_name, DigestKind::Sha256); }

std::int64_t lock_nanos(int failures) {
  const int doublings = std::min(failures - LoginThrottle::kFailuresToLock, 16);
  return std::min(LoginThrottle::kFirstLockNanos << doublings, LoginThrottle::kLongestLockNanos);
}

}  // namespace

LoginThrottle::Outcome LoginThrottle::attempt(std::string_view login_name, bool user_exists,
                                              const std::function<bool()>& is_right) {
  const std::string key = key_of(login_name);
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Record> record = record_of(key, user_exists);
  changed_.wait(lock, [&] { return record->under_way < std::max(1, kFailuresToLock - record->failures); });
  if (clock_() < record->locked_until) return Outcome::Locked;
  ++record->under_way;
  lock.unlock();
  try {
    const bool was_right = is_right();
    finish(*record, was_right);
    return was_right ? Outcome::Right : Outcome::Wrong;
  } catch (...) {
    finish(*record, std::nullopt);
    throw;
  }
}

std::optional<std::int64_t> LoginThrottle::locked_until(std::string_view login_name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(key_of(login_name));
  if (found == records_.end() || found->second->locked_until <= clock_()) return std::nullopt;
  return found->second->locked_until;
}

void LoginThrottle::unlock(std::string_view login_name) {
  const std::scoped_lock lock(mutex_);
  const auto found = records_.find(key_of(login_name));
  if (found == records_.end()) return;
  found->second->failures = 0;
  found->second->locked_until = 0;
  changed_.notify_all();
}

std::shared_ptr<LoginThrottle::Record> LoginThrottle::record_of(const std::string& key, bool user_exists) {
  const auto [entry, is_new] = records_.try_emplace(key, std::make_shared<Record>());
  const std::shared_ptr<Record> record = entry->second;
  record->user_exists = user_exists;
  if (is_new && !user_exists) unknown_keys_.push_back(key);
  if (unknown_keys_.size() > kMostUnknownNames) {
    if (!records_.at(unknown_keys_.front())->user_exists) records_.erase(unknown_keys_.front());
    unknown_keys_.pop_front();
  }
  return record;
}

void LoginThrottle::finish(Record& record, std::optional<bool> was_right) {
  const std::scoped_lock lock(mutex_);
  --record.under_way;
  if (was_right) {
    record.failures = *was_right ? 0 : record.failures + 1;
    record.locked_until = record.failures >= kFailuresToLock ? clock_() + lock_nanos(record.failures) : 0;
  }
  changed_.notify_all();
}

}  // namespace tarn
