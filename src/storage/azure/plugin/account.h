// Where one service of a storage account is, and how Tarn logs in to it.
#pragma once

#include <azure/core/credentials/credentials.hpp>
#include <azure/core/internal/client_options.hpp>
#include <azure/storage/common/storage_credential.hpp>

#include "storage/cloud_access.h"

namespace tarn::azure {

enum class Service : std::uint8_t { Blob, Queue };

struct Account {
  // `host` as in account.blob.core.windows.net; `endpoint` may be empty. Reads the environment, and contacts nothing.
  static Account find(Service service, const std::string& host, const std::string& endpoint, const CloudLogin& login,
                      const CloudOptions& options);

  // Gives a client of the SDK the transport, and no retries.
  void configure(Azure::Core::_internal::ClientOptions& client) const;

  std::string name;
  std::shared_ptr<Azure::Core::Http::HttpTransport> transport;
  // At most one of the three is there: a SAS token as this URL's query, a key, or a source of tokens.
  Azure::Core::Url url;
  std::shared_ptr<Azure::Storage::StorageSharedKeyCredential> key;
  std::shared_ptr<const Azure::Core::Credentials::TokenCredential> principal;
};

}  // namespace tarn::azure
