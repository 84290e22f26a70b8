// What every source of events gives. A hint says where to look, and never what is there.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace tarn::services {

struct Hint {
  std::string bucket;  // or container; empty for a folder
  std::string key;     // from the bucket's root, or within the folder's store
  bool is_prefix = false;
  std::int64_t nanos = 0;  // when it happened

  bool operator==(const Hint&) const = default;
};

// Shared by all who act on a message's hints. When the last lets go, the source learns whether all of them committed.
class Ticket {
 public:
  explicit Ticket(std::function<void(bool is_committed)> on_end) : on_end_(std::move(on_end)) {}
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;
  ~Ticket() { on_end_(!is_spoiled_); }

  void spoil() { is_spoiled_ = true; }

 private:
  std::function<void(bool)> on_end_;
  std::atomic<bool> is_spoiled_ = false;
};

using TicketPtr = std::shared_ptr<Ticket>;

// One message's hints. Those of a folder have no ticket.
struct Delivery {
  std::vector<Hint> hints;
  TicketPtr ticket;
};

// For the server's log. `source` is the name of an object or a queue. Called by many threads.
using ReportError = std::function<void(std::string_view source, std::string_view message)>;

}  // namespace tarn::services
