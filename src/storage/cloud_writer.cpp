#include "storage/cloud_writer.h"

#include <fmt/format.h>

namespace tarn {
namespace {

class CloudWriter final : public ObjectWriter {
 public:
  CloudWriter(std::shared_ptr<BucketClient> client, std::string key, std::string action, WriteOptions options)
      : client_(std::move(client)), key_(std::move(key)), action_(std::move(action)), options_(std::move(options)) {}
  CloudWriter(const CloudWriter&) = delete;
  CloudWriter& operator=(const CloudWriter&) = delete;

  ~CloudWriter() override {
    stop_.request_stop();
    if (sending_.valid()) sending_.wait();
    try {
      if (upload_) upload_->abandon();
    } catch (const CloudFailure&) {  // NOLINT(bugprone-empty-catch): the parts stay, but no listing shows them
    }
  }

  void heed(const Activity& activity) override { activity_ = &activity; }
  std::size_t held_bytes() const override { return filling_.capacity() + (parts_ > 0 ? part_size() : 0); }

  void write(std::string_view bytes) override {
    while (filling_.size() + bytes.size() > part_size()) {
      const std::size_t room = part_size() - filling_.size();
      filling_ += bytes.substr(0, room);
      bytes.remove_prefix(room);
      send_part();
    }
    filling_ += bytes;
  }

  PutOutcome commit() override {
    try {
      wait_for_part();
      if (activity_ != nullptr) activity_->throw_if_cancelled();
      sending_ = client_->start(
          [this] { client_->persist(action_, stop_.get_token(), [&](Bucket& bucket) { publish(bucket); }); });
      await(sending_, activity_);
      sending_.get();
      upload_.reset();
      return PutOutcome::Stored;
    } catch (const CloudFailure& failure) {
      if (!means_taken(failure)) throw access_error(failure, action_);
      return PutOutcome::AlreadyExists;
    }
  }

 private:
  // They grow, since S3 takes at most 10,000.
  std::size_t part_size() const { return BucketUpload::kPartUnit * (1 + static_cast<std::size_t>(parts_ / 500)); }

  bool means_taken(const CloudFailure& failure) const {
    return failure.cause() == CloudFailure::Cause::ConditionFailed && options_.if_exists == IfExists::Keep;
  }

  void send_part() {
    wait_for_part();
    if (is_taken_) return filling_.clear();
    sent_bytes_ += filling_.size();
    sent_.swap(filling_);
    filling_.clear();
    sending_ = client_->start([this, number = ++parts_, stop = stop_.get_token()] {
      client_->persist(action_, stop, [&](Bucket& bucket) {
        if (!upload_) upload_ = bucket.start_upload(key_, options_, stop);
        upload_->add_part(number, sent_, stop);
      });
    });
  }

  // A failure stays, so that nothing with a hole in it is ever published.
  void wait_for_part() {
    try {
      if (!sending_.valid()) return;
      await(sending_, activity_);
      sending_.get();
    } catch (const CloudFailure& failure) {
      if (!means_taken(failure)) throw access_error(failure, action_);
      is_taken_ = true;
    }
  }

  // An attempt whose answer was lost may have worked, and be what the next runs into; curl even repeats some unasked.
  // So a file is this writer's if it was not there before, and ends as it should.
  void publish(Bucket& bucket) {
    const bool is_repeat = has_tried_;
    if (!is_repeat && options_.if_exists == IfExists::Keep) is_taken_ = is_taken_ || look(bucket);
    if (is_taken_) throw CloudFailure(CloudFailure::Cause::ConditionFailed, "the object exists");
    has_tried_ = true;
    try {
      upload_ ? upload_->finish(parts_ + 1, filling_, stop_.get_token())
              : bucket.put(key_, filling_, options_, stop_.get_token());
    } catch (const CloudFailure& failure) {
      const bool may_have_met_itself =
          means_taken(failure) || (is_repeat && failure.cause() != CloudFailure::Cause::Passing);
      if (!may_have_met_itself || !has_landed(bucket)) throw;
    }
  }

  std::optional<ObjectInfo> look(Bucket& bucket) const {
    try {
      return bucket.head(key_, stop_.get_token());
    } catch (const CloudFailure& failure) {
      // The credentials may allow writing alone.
      if (failure.cause() == CloudFailure::Cause::NoSuchObject || failure.cause() == CloudFailure::Cause::Denied)
        return std::nullopt;
      throw;
    }
  }

  bool has_landed(Bucket& bucket) const {
    const std::optional<ObjectInfo> there = look(bucket);
    if (!there || there->size != sent_bytes_ + filling_.size()) return false;
    std::string ending(filling_.size(), '\0');
    if (!ending.empty()) bucket.read(key_, there->etag, sent_bytes_, ending, stop_.get_token());
    return ending == filling_;
  }

  std::shared_ptr<BucketClient> client_;
  std::string key_;
  std::string action_;
  WriteOptions options_;
  const Activity* activity_ = nullptr;

  std::string filling_;
  std::string sent_;
  std::uint64_t sent_bytes_ = 0;
  int parts_ = 0;
  std::unique_ptr<BucketUpload> upload_;
  std::stop_source stop_;
  std::shared_future<void> sending_;
  bool is_taken_ = false;
  bool has_tried_ = false;
};

}  // namespace

std::unique_ptr<ObjectWriter> create_in_bucket(std::shared_ptr<BucketClient> client, std::string key,
                                               const std::string& url, WriteOptions options) {
  return std::make_unique<CloudWriter>(std::move(client), std::move(key), fmt::format("write '{}'", url),
                                       std::move(options));
}

}  // namespace tarn
