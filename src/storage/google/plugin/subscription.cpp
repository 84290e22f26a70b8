#include "storage/google/plugin/subscription.h"

#include <absl/log/globals.h>
#include <google/pubsub/v1/pubsub.grpc.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <fstream>
#include <ranges>

#include "base/environment.h"
#include "base/pause.h"
#include "storage/certificates.h"
#include "storage/google/plugin/failures.h"
#include "storage/google/plugin/identity.h"

namespace tarn::gcp {
namespace {

namespace pubsub = google::pubsub::v1;
using Subscriber = pubsub::Subscriber::Stub;

constexpr int kMostMessages = 1000;  // so that their receipts fit in one request
constexpr std::chrono::milliseconds kShortestEmptyPull{100};

Cause cause_of_grpc_status(grpc::StatusCode code) {
  switch (code) {
    case grpc::NOT_FOUND: return Cause::NoSuchPlace;
    case grpc::UNAUTHENTICATED: return Cause::WrongCredentials;
    case grpc::PERMISSION_DENIED: return Cause::Denied;
    case grpc::INVALID_ARGUMENT:
    case grpc::FAILED_PRECONDITION:
    case grpc::UNIMPLEMENTED: return Cause::Other;
    default: return Cause::Passing;
  }
}

void throw_unless_ok(const grpc::Status& status) {
  if (status.ok()) return;
  const auto name = google::cloud::StatusCodeToString(static_cast<google::cloud::StatusCode>(status.error_code()));
  throw CloudFailure(cause_of_grpc_status(status.error_code()), name + ": " + status.error_message());
}

std::shared_ptr<grpc::ChannelCredentials> transport_security() {
  grpc::SslCredentialsOptions tls;
  if (environment_variable("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH").empty()) {
    const std::string path = certificate_bundle();
    std::ifstream bundle(path);
    if (!path.empty() && !std::getline(bundle, tls.pem_root_certs, '\0'))
      throw CloudFailure(Cause::Other, "cannot read the certificates in " + path);
  }
  return grpc::SslCredentials(tls);
}

std::shared_ptr<grpc::Channel> open_channel(const std::string& target,
                                            const std::shared_ptr<grpc::ChannelCredentials>& security) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(32 << 20);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);  // or a dead connection would look like an idle subscription
  return grpc::CreateCustomChannel(target, security, arguments);
}

class Subscription final : public MessageQueue {
 public:
  Subscription(std::string name, std::shared_ptr<grpc::Channel> channel, Identity identity, const CloudOptions& options)
      : name_(std::move(name)),
        channel_(std::move(channel)),
        stub_(channel_),
        identity_(std::move(identity)),
        time_limit_(options.stall_limit()) {}

  std::vector<QueueMessage> receive(const std::stop_token& stop) override {
    pubsub::PullRequest request;
    request.set_max_messages(kMostMessages);
    pubsub::PullResponse reply;
    const auto earliest_end = std::chrono::steady_clock::now() + kShortestEmptyPull;
    const grpc::Status status = call(&Subscriber::Pull, request, reply, stop);
    // The service may hold a pull for longer than the time limit when it has nothing.
    const bool is_idle =
        status.error_code() == grpc::DEADLINE_EXCEEDED && channel_->GetState(false) == GRPC_CHANNEL_READY;
    if (!is_idle && !stop.stop_requested()) throw_unless_ok(status);

    std::vector<QueueMessage> messages;
    for (const pubsub::ReceivedMessage& received : reply.received_messages()) {
      const pubsub::PubsubMessage& message = received.message();
      messages.push_back(
          {.body = message.data(),
           .attributes = {message.attributes().begin(), message.attributes().end()},
           .sent_nanos = message.publish_time().seconds() * 1'000'000'000 + message.publish_time().nanos(),
           .receipt = received.ack_id()});
    }
    if (messages.empty()) {
      pause_for(earliest_end - std::chrono::steady_clock::now(), stop);
    } else {
      extend_leases(messages, stop);
    }
    return messages;
  }

  void acknowledge(std::span<const std::string> receipts, const std::stop_token& stop) override {
    for (const auto& some : std::views::chunk(receipts, kMostMessages)) {
      pubsub::AcknowledgeRequest request;
      for (const std::string& receipt : some) request.add_ack_ids(receipt);
      google::protobuf::Empty reply;
      const grpc::Status status = call(&Subscriber::Acknowledge, request, reply, stop);
      // That is how a subscription with exactly-once delivery refuses an expired receipt.
      if (status.error_code() != grpc::INVALID_ARGUMENT) throw_unless_ok(status);
    }
  }

 private:
  // A subscription's own lease is ten seconds by default. If this fails, messages merely come again sooner.
  void extend_leases(const std::vector<QueueMessage>& messages, const std::stop_token& stop) {
    pubsub::ModifyAckDeadlineRequest request;
    request.set_ack_deadline_seconds(kLease.count());
    for (const QueueMessage& message : messages) request.add_ack_ids(message.receipt);
    google::protobuf::Empty reply;
    call(&Subscriber::ModifyAckDeadline, request, reply, stop);
  }

  template <typename Request, typename Reply>
  grpc::Status call(grpc::Status (Subscriber::*method)(grpc::ClientContext*, const Request&, Reply*), Request& request,
                    Reply& reply, const std::stop_token& stop) {
    return guarded([&] {
      request.set_subscription(name_);
      grpc::ClientContext context;
      if (!identity_.is_anonymous()) context.AddMetadata("authorization", identity_.authorization());
      context.set_deadline(std::chrono::system_clock::now() + time_limit_);
      const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
      return (stub_.*method)(&context, request, &reply);
    });
  }

  std::string name_;
  std::shared_ptr<grpc::Channel> channel_;
  Subscriber stub_;
  Identity identity_;
  std::chrono::milliseconds time_limit_;
};

}  // namespace

std::unique_ptr<MessageQueue> open_subscription(const QueueAddress& address, const CloudLogin& login,
                                                const CloudOptions& options) {
  if (environment_variable("GRPC_VERBOSITY").empty()) absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
  if (const std::string emulator = environment_variable("PUBSUB_EMULATOR_HOST"); !emulator.empty()) {
    return std::make_unique<Subscription>(address.name, open_channel(emulator, grpc::InsecureChannelCredentials()),
                                          Identity(), options);
  }
  Identity identity = Identity::find(login, EndpointSource::Google, options);
  return std::make_unique<Subscription>(address.name, open_channel("pubsub.googleapis.com", transport_security()),
                                        std::move(identity), options);
}

}  // namespace tarn::gcp
