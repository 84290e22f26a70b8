#include "services/queue_reader.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/pause.h"
#include "services/back_off.h"
#include "services/bucket_events.h"
#include "storage/bucket_client.h"
#include "storage/cloud_plugin.h"

namespace tarn::services {

struct QueueReader::Shared {
  std::mutex mutex;
  std::condition_variable_any has_work;
  std::vector<std::string> receipts;  // to be acknowledged
  std::set<std::string> topics;
  std::map<std::string, RefreshStatus::Note> topic_errors;
  RefreshStatus::Channel status;
};

QueueReader::QueueReader(QueueAccess access, const CloudOptions& options, Deliver deliver, ReportError report)
    : access_(std::move(access)),
      options_(options),
      deliver_(std::move(deliver)),
      report_(std::move(report)),
      shared_(std::make_shared<Shared>()),
      receiver_([this] { receive(); }),
      acknowledger_([this] { acknowledge(); }),
      subscriber_([this] { subscribe(); }) {}

void QueueReader::set_topics(std::set<std::string> topics) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->topics = std::move(topics);
  shared_->has_work.notify_all();
}

RefreshStatus::Channel QueueReader::status(const std::string& topic) const {
  const std::scoped_lock lock(shared_->mutex);
  RefreshStatus::Channel status = shared_->status;
  status.name = access_.address.name;
  if (!status.is_stalled && shared_->topic_errors.contains(topic)) {
    status.error = shared_->topic_errors.at(topic);
    status.is_stalled = true;
  }
  return status;
}

std::unique_ptr<MessageQueue> QueueReader::open() const {
  return cloud_plugin(access_.address.cloud).open_queue(access_.address, access_.login, options_);
}

RefreshStatus::Note QueueReader::reported(const std::exception& error, const std::string& action) const {
  const auto* failure = dynamic_cast<const CloudFailure*>(&error);
  const std::string what = fmt::format("{} '{}'", action, access_.address.name);
  RefreshStatus::Note note{.text = failure != nullptr ? access_error(*failure, what).what() : error.what(),
                           .nanos = current_nanos()};
  if (!stop_.stop_requested()) report_(access_.address.name, note.text);
  return note;
}

void QueueReader::receive() {
  const std::stop_token stop = stop_.get_token();
  std::unique_ptr<MessageQueue> queue;
  BackOff back_off;
  while (!stop.stop_requested()) {
    try {
      if (!queue) queue = open();
      take(queue->receive(stop));
      back_off.reset();
    } catch (const std::exception& error) {
      const RefreshStatus::Note note = reported(error, "read the queue");
      std::unique_lock lock(shared_->mutex);
      shared_->status.error = note;
      shared_->status.is_stalled = true;
      lock.unlock();
      pause_for(back_off.next(), stop);
    }
  }
}

void QueueReader::take(std::vector<QueueMessage> messages) {
  const std::int64_t now = current_nanos();
  std::vector<BucketEvents> read;
  for (QueueMessage& message : messages) {
    if (message.sent_nanos == 0) message.sent_nanos = now;
    std::optional<std::string>& fault = read.emplace_back(read_bucket_events(access_.address.cloud, message)).fault;
    if (!fault) continue;
    fault = fmt::format("A message of {} bytes is malformed: {}.", message.body.size(), *fault);
    report_(access_.address.name, *fault);
  }
  {
    const std::scoped_lock lock(shared_->mutex);
    RefreshStatus::Channel& status = shared_->status;
    status.is_stalled = false;
    status.pulled_nanos = now;
    for (const BucketEvents& events : read) {
      status.received_nanos = now;
      if (!events.fault) continue;
      ++status.malformed_count;
      status.error = {*events.fault, now};
    }
  }
  std::vector<Delivery> deliveries(messages.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    deliveries[i].hints = std::move(read[i].hints);
    deliveries[i].ticket =
        std::make_shared<Ticket>([shared = shared_, receipt = messages[i].receipt](bool is_committed) {
          if (!is_committed) return;
          const std::scoped_lock lock(shared->mutex);
          shared->receipts.push_back(receipt);
          shared->has_work.notify_all();
        });
  }
  try {
    if (!deliveries.empty()) deliver_(deliveries);
  } catch (...) {
    for (const Delivery& delivery : deliveries) delivery.ticket->spoil();
    throw;
  }
}

// A receipt that cannot be handed in is dropped: its message comes again, and changes nothing.
void QueueReader::acknowledge() {
  const std::stop_token stop = stop_.get_token();
  std::unique_ptr<MessageQueue> queue;
  std::unique_lock lock(shared_->mutex);
  while (shared_->has_work.wait(lock, stop, [&] { return !shared_->receipts.empty(); }) && !stop.stop_requested()) {
    const std::vector<std::string> receipts = std::exchange(shared_->receipts, {});
    lock.unlock();
    std::optional<RefreshStatus::Note> failure;
    try {
      if (!queue) queue = open();
      queue->acknowledge(receipts, stop);
    } catch (const std::exception& error) {
      failure = reported(error, "acknowledge messages of the queue");
    }
    lock.lock();
    if (failure) shared_->status.error = *failure;
  }
}

void QueueReader::subscribe() {
  const std::stop_token stop = stop_.get_token();
  std::set<std::string> subscribed;
  BackOff back_off;
  std::unique_lock lock(shared_->mutex);
  const auto has_new_topic = [&] { return !std::ranges::includes(subscribed, shared_->topics); };
  while (shared_->has_work.wait(lock, stop, has_new_topic) && !stop.stop_requested()) {
    const std::set<std::string> topics = shared_->topics;
    lock.unlock();
    std::map<std::string, RefreshStatus::Note> failures;
    for (const std::string& topic : topics) {
      if (subscribed.contains(topic) || stop.stop_requested()) continue;
      try {
        open()->subscribe(topic, stop);
        subscribed.insert(topic);
      } catch (const std::exception& error) {
        failures[topic] = reported(error, fmt::format("have the topic '{}' deliver to the queue", topic));
      }
    }
    lock.lock();
    shared_->topic_errors = failures;
    if (!failures.empty())
      shared_->has_work.wait_for(lock, stop, back_off.next(), [&] { return shared_->topics != topics; });
  }
}

}  // namespace tarn::services
