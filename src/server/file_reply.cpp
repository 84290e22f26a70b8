#include "server/file_reply.h"

#include <fmt/format.h>

#include "base/percent_encoding.h"
#include "base/text.h"

namespace tarn::server {
namespace {

// A browser may show these, for none can hold a script. All else is offered for saving.
std::optional<std::string_view> harmless_type(std::string_view name) {
  static const std::map<std::string, std::string_view> types = {
      {".csv", "text/csv"},          {".gif", "image/gif"},  {".jpeg", "image/jpeg"}, {".jpg", "image/jpeg"},
      {".json", "application/json"}, {".mp3", "audio/mpeg"}, {".mp4", "video/mp4"},   {".png", "image/png"},
      {".txt", "text/plain"},        {".wav", "audio/wav"},  {".webm", "video/webm"}, {".webp", "image/webp"}};
  const auto type = types.find(ascii_lower(name.substr(std::min(name.rfind('.'), name.size()))));
  return type == types.end() ? std::nullopt : std::optional(type->second);
}

}  // namespace

HttpResponse file_reply(const std::optional<ServedFile>& file) {
  if (!file) throw HttpError(404, "There is no such file.");
  const std::optional<std::string_view> harmless = harmless_type(file->name);
  const bool is_pdf = ascii_lower(file->name).ends_with(".pdf");
  const auto read = [reader = file->reader](std::uint64_t offset, std::span<char> out) { reader->read(offset, out); };
  return {.content_type = std::string(harmless.value_or(is_pdf ? "application/pdf" : "application/octet-stream")),
          .stream = StreamedBody{file->size, read},
          .headers = {{"Content-Disposition", fmt::format("{}; filename*=UTF-8''{}", harmless ? "inline" : "attachment",
                                                          percent_encoded(file->name, "."))},
                      {"Content-Security-Policy", "sandbox; default-src 'none'"},
                      {"Cache-Control", "no-store"},
                      {"Accept-Ranges", "bytes"}}};
}

}  // namespace tarn::server
