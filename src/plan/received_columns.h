// The names and columns that a share's schemas and tables get here.
#pragma once

#include "catalog/sharing/provider_client.h"

namespace tarn::plan {

// Names are alike in any case to the protocol, so each is put in upper case unless that makes two of them one.
Identifier received_name(const std::string& name, const std::vector<std::string>& all_names);
// Throws SqlError.
std::vector<TableColumn> received_columns(const ReceivedTable& table);

}  // namespace tarn::plan
