#include "storage/azure/plugin/storage_queue.h"

#include <azure/core/internal/http/pipeline.hpp>
#include <azure/storage/common/internal/constants.hpp>
#include <azure/storage/common/internal/shared_key_policy.hpp>
#include <azure/storage/common/internal/storage_per_retry_policy.hpp>
#include <azure/storage/common/internal/xml_wrapper.hpp>
#include <azure/storage/common/storage_exception.hpp>

#include <algorithm>
#include <array>
#include <future>

#include "base/pause.h"
#include "storage/azure/plugin/account.h"
#include "storage/azure/plugin/attempt.h"

namespace tarn::azure {
namespace {

namespace http = Azure::Core::Http;
namespace common = Azure::Storage::_internal;

constexpr std::chrono::milliseconds kPollPause{250};
constexpr std::size_t kDeletionsAtOnce = 8;
constexpr const char* kQueueApiVersion = "2021-12-02";
// The server's token goes to no other host.
constexpr auto kQueueDomains = std::to_array<std::string_view>(
    {".queue.core.windows.net", ".queue.core.usgovcloudapi.net", ".queue.core.chinacloudapi.cn"});

http::_internal::HttpPipeline queue_pipeline(const Account& account) {
  Azure::Core::_internal::ClientOptions options;
  account.configure(options);
  auto& policies = options.PerRetryPolicies;
  policies.push_back(std::make_unique<common::StoragePerRetryPolicy>());
  if (account.key) policies.push_back(std::make_unique<common::SharedKeyPolicy>(account.key));
  if (account.principal) {
    policies.push_back(std::make_unique<http::Policies::_internal::BearerTokenAuthenticationPolicy>(
        account.principal, Azure::Core::Credentials::TokenRequestContext{.Scopes = {common::StorageScope}}));
  }
  return http::_internal::HttpPipeline(options, "", "", {}, {});
}

// The receipt is the message's id, a space, and what Azure calls its pop receipt.
QueueMessage message_of(std::map<std::string, std::string>& fields) {
  const std::chrono::system_clock::time_point sent(
      Azure::DateTime::Parse(fields["InsertionTime"], Azure::DateTime::DateFormat::Rfc1123));
  return {.body = std::move(fields["MessageText"]),
          .sent_nanos = std::chrono::nanoseconds(sent.time_since_epoch()).count(),
          .receipt = fields["MessageId"] + " " + fields["PopReceipt"]};
}

std::vector<QueueMessage> parse_messages(const std::vector<std::uint8_t>& xml) {
  common::XmlReader reader(reinterpret_cast<const char*>(xml.data()), xml.size());
  if (reader.Read().Name != "QueueMessagesList") throw garbled("it is no list of messages");
  std::vector<QueueMessage> messages;
  std::vector<std::string> path;
  std::map<std::string, std::string> fields;
  for (common::XmlNode node = reader.Read(); node.Type != common::XmlNodeType::End; node = reader.Read()) {
    if (node.Type == common::XmlNodeType::StartTag) path.push_back(node.Name);
    if (node.Type == common::XmlNodeType::Text && path.size() == 2) fields[path.back()] += node.Value;
    if (node.Type != common::XmlNodeType::EndTag || path.empty()) continue;
    path.pop_back();
    if (path.empty()) {
      messages.push_back(message_of(fields));
      fields.clear();
    }
  }
  return messages;
}

class StorageQueue final : public MessageQueue {
 public:
  StorageQueue(const Account& account, const std::string& name)
      : messages_url_(account.url), pipeline_(queue_pipeline(account)) {
    messages_url_.AppendPath(name + "/messages");
  }

  std::vector<QueueMessage> receive(const std::stop_token& stop) override {
    std::vector<QueueMessage> messages;
    try {
      Attempt{stop}.run([&](const Azure::Core::Context& context) {
        Azure::Core::Url url = messages_url_;
        url.AppendQueryParameter("numofmessages", "32");  // the most that it allows
        url.AppendQueryParameter("visibilitytimeout", std::to_string(kLease.count()));
        messages = parse_messages(send(http::HttpMethod::Get, url, context)->GetBody());
      });
    } catch (const CloudFailure&) {
      if (!stop.stop_requested()) throw;
    }
    // The service has no way to wait.
    if (messages.empty()) pause_for(kPollPause, stop);
    return messages;
  }

  // Each takes a request.
  void acknowledge(std::span<const std::string> receipts, const std::stop_token& stop) override {
    Attempt{stop}.run([&](const Azure::Core::Context&) {
      std::vector<std::future<void>> shares;
      for (std::size_t first = 0; first < std::min(receipts.size(), kDeletionsAtOnce); ++first) {
        shares.push_back(std::async(first == 0 ? std::launch::deferred : std::launch::async, [&, first] {
          for (std::size_t i = first; i < receipts.size(); i += kDeletionsAtOnce) remove(receipts[i], stop);
        }));
      }
      for (std::future<void>& share : shares) share.get();
    });
  }

 private:
  void remove(const std::string& receipt, const std::stop_token& stop) const {
    try {
      Attempt{stop}.run([&](const Azure::Core::Context& context) {
        const std::size_t space = receipt.find(' ');
        Azure::Core::Url url = messages_url_;
        url.AppendPath(Azure::Core::Url::Encode(receipt.substr(0, space)));
        url.AppendQueryParameter("popreceipt", Azure::Core::Url::Encode(receipt.substr(space + 1)));
        send(http::HttpMethod::Delete, url, context);
      });
    } catch (const CloudFailure& failure) {
      if (failure.cause() != CloudFailure::Cause::NoSuchObject) throw;
    }
  }

  std::unique_ptr<http::RawResponse> send(const http::HttpMethod& method, const Azure::Core::Url& url,
                                          const Azure::Core::Context& context) const {
    http::Request request(method, url);
    request.SetHeader("x-ms-version", kQueueApiVersion);
    std::unique_ptr<http::RawResponse> response = pipeline_.Send(request, context);
    if (static_cast<int>(response->GetStatusCode()) >= 300)
      throw Azure::Storage::StorageException::CreateFromResponse(std::move(response));
    return response;
  }

  Azure::Core::Url messages_url_;
  http::_internal::HttpPipeline pipeline_;
};

bool is_azure_name(std::string_view name) {
  return !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace

std::unique_ptr<MessageQueue> open_storage_queue(const std::string& url, const CloudLogin& login,
                                                 const CloudOptions& options) {
  constexpr std::string_view kScheme = "https://";
  std::string rest = url.starts_with(kScheme) ? url.substr(kScheme.size()) : "";
  if (rest.ends_with('/')) rest.pop_back();
  const std::string host = rest.substr(0, rest.find('/'));
  const std::string account = host.substr(0, host.find('.'));
  const std::string name = rest.substr(std::min(host.size() + 1, rest.size()));
  if (!is_azure_name(account) || !std::ranges::contains(kQueueDomains, host.substr(account.size())) ||
      !is_azure_name(name)) {
    throw CloudFailure(CloudFailure::Cause::Other,
                       "write a storage queue's URL as https://ACCOUNT.queue.core.windows.net/NAME, in lower case");
  }
  return std::make_unique<StorageQueue>(Account::find(Service::Queue, host, "", login, options), name);
}

}  // namespace tarn::azure
