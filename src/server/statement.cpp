#include "server/statement.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "server/secrets.h"

namespace tarn::server {

Failure failure_of(const SqlError& error, std::string_view sql) {
  if (!error.span() || sql.empty()) return {error.kind(), error.what()};
  const std::string_view before = sql.substr(0, error.span()->begin);
  const Failure::Position position{.line = 1 + static_cast<std::size_t>(std::ranges::count(before, '\n')),
                                   .column = count_characters(before.substr(before.rfind('\n') + 1))};
  // Drivers show only the message.
  return {error.kind(), fmt::format("{} (line {} at position {})", error.what(), position.line, position.column),
          position};
}

Statement::Statement(const Identity& owner, SessionId session, const StatementRequest& request)
    : id(random_uuid()),
      owner(owner),
      session(session),
      parameters(request.parameters),
      chunk_key(random_secret()),
      start_nanos(current_nanos()) {}

bool Statement::is_visible_to(const Identity& identity) const {
  return identity.user == owner.user && (!identity.only_role || identity.only_role == owner.only_role);
}

void Statement::finish(Outcome outcome) {
  std::unique_lock lock(mutex_);
  outcome_ = std::move(outcome);
  end_nanos_ = current_nanos();
  lock.unlock();
  finished_.notify_all();
}

const Outcome* Statement::wait(std::chrono::seconds longest) const {
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, longest, [&] { return outcome_.has_value(); }) ? &*outcome_ : nullptr;
}

}  // namespace tarn::server
