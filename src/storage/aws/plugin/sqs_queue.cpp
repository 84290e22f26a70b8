#include "storage/aws/plugin/sqs_queue.h"

#include <aws/sns/SNSClient.h>
#include <aws/sns/model/SubscribeRequest.h>
#include <aws/sqs/SQSClient.h>
#include <aws/sqs/model/DeleteMessageBatchRequest.h>
#include <aws/sqs/model/ReceiveMessageRequest.h>

#include <ranges>

#include "base/pause.h"
#include "storage/aws/plugin/identity.h"
#include "storage/aws/plugin/settings.h"

namespace tarn::aws {
namespace {

using Aws::SQS::Model::MessageSystemAttributeName;

constexpr int kLargestBatch = 10;
constexpr std::chrono::milliseconds kShortestEmptyPoll{250};

// Amazon bills each request. An emulator does not, but lets a poll whose client has gone take the next message.
std::chrono::seconds poll_time(const std::string& endpoint) { return std::chrono::seconds(endpoint.empty() ? 20 : 1); }

// Made here, since asking for it would take another permission.
std::string queue_url(const Arn& queue, std::string endpoint) {
  if (endpoint.empty())
    endpoint = "https://sqs." + queue.region + (queue.partition == "aws-cn" ? ".amazonaws.com.cn" : ".amazonaws.com");
  return endpoint + "/" + queue.account + "/" + queue.resource;
}

Aws::Client::ClientConfiguration polling_configuration(const Arn& queue, const std::string& endpoint,
                                                       const CloudOptions& options) {
  Aws::Client::ClientConfiguration configuration = client_configuration(queue.region, endpoint, options);
  configuration.requestTimeoutMs += std::chrono::milliseconds(poll_time(endpoint)).count();
  return configuration;
}

QueueMessage queue_message(const Aws::SQS::Model::Message& received) {
  QueueMessage message{.body = received.GetBody(), .receipt = received.GetReceiptHandle()};
  for (const auto& [name, value] : received.GetMessageAttributes()) message.attributes[name] = value.GetStringValue();
  const auto sent = received.GetAttributes().find(MessageSystemAttributeName::SentTimestamp);
  if (sent != received.GetAttributes().end())
    message.sent_nanos = Aws::Utils::StringUtils::ConvertToInt64(sent->second.c_str()) * 1'000'000;
  return message;
}

class SqsQueue final : public MessageQueue {
 public:
  SqsQueue(std::string arn, const Arn& queue, const CloudLogin& login, const CloudOptions& options)
      : arn_(std::move(arn)),
        endpoint_(configured_endpoint("SQS")),
        url_(queue_url(queue, endpoint_)),
        options_(options),
        identity_(std::make_shared<Identity>(login, options)),
        client_(identity_, polling_configuration(queue, endpoint_, options)) {}

  std::vector<QueueMessage> receive(const std::stop_token& stop) override {
    const auto started = std::chrono::steady_clock::now();
    Aws::SQS::Model::ReceiveMessageRequest request;
    request.WithQueueUrl(url_)
        .WithMaxNumberOfMessages(kLargestBatch)
        .WithWaitTimeSeconds(static_cast<int>(poll_time(endpoint_).count()))
        .WithVisibilityTimeout(static_cast<int>(kLease.count()))
        .AddMessageSystemAttributeNames(MessageSystemAttributeName::SentTimestamp)
        .AddMessageAttributeNames("All");
    prepare(request, stop);
    Aws::SQS::Model::ReceiveMessageOutcome outcome = client_.ReceiveMessage(request);
    if (!outcome.IsSuccess() && stop.stop_requested()) return {};
    const auto reply = identity_->result_of(std::move(outcome));
    if (reply.GetMessages().empty()) pause_for(started + kShortestEmptyPoll - std::chrono::steady_clock::now(), stop);
    return reply.GetMessages() | std::views::transform(queue_message) | std::ranges::to<std::vector>();
  }

  void acknowledge(std::span<const std::string> receipts, const std::stop_token& stop) override {
    for (const auto batch : receipts | std::views::chunk(kLargestBatch)) {
      Aws::SQS::Model::DeleteMessageBatchRequest request;
      request.SetQueueUrl(url_);
      for (const std::string& receipt : batch) {
        Aws::SQS::Model::DeleteMessageBatchRequestEntry entry;
        request.AddEntries(entry.WithId(std::to_string(request.GetEntries().size())).WithReceiptHandle(receipt));
      }
      prepare(request, stop);
      const auto reply = identity_->result_of(client_.DeleteMessageBatch(request));
      for (const Aws::SQS::Model::BatchResultErrorEntry& failed : reply.GetFailed()) {
        // The sender's fault can only be a receipt that has expired.
        if (!failed.GetSenderFault()) throw CloudFailure(Cause::Passing, failed.GetCode() + ": " + failed.GetMessage());
      }
    }
  }

  void subscribe(const std::string& topic_arn, const std::stop_token& stop) override {
    const Aws::SNS::SNSClient sns(
        identity_, client_configuration(Arn::parse(topic_arn, "sns").region, configured_endpoint("SNS"), options_));
    Aws::SNS::Model::SubscribeRequest request;
    request.WithTopicArn(topic_arn).WithProtocol("sqs").SetEndpoint(arn_);
    prepare(request, stop);
    identity_->result_of(sns.Subscribe(request));
  }

 private:
  void prepare(Aws::AmazonWebServiceRequest& request, const std::stop_token& stop) {
    identity_->renew(stop);
    stop_with(request, stop);
  }

  std::string arn_;
  std::string endpoint_;
  std::string url_;
  CloudOptions options_;
  std::shared_ptr<Identity> identity_;
  Aws::SQS::SQSClient client_;
};

}  // namespace

std::unique_ptr<MessageQueue> open_sqs_queue(const std::string& arn, const CloudLogin& login,
                                             const CloudOptions& options) {
  return std::make_unique<SqsQueue>(arn, Arn::parse(arn, "sqs"), login, options);
}

}  // namespace tarn::aws
