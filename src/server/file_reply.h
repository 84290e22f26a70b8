// A user's file as a download.
#pragma once

#include "commands/served_files.h"
#include "server/http.h"

namespace tarn::server {

// Throws HttpError 404 if there is none.
HttpResponse file_reply(const std::optional<ServedFile>& file);

}  // namespace tarn::server
