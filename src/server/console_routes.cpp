// The files of the web console. They hold no data and need no login: the console logs in as any driver does.
#include <fmt/format.h>

#include "server/secrets.h"
#include "server/service.h"

// From console/files.s.
extern "C" const char tarn_console_page[], tarn_console_icon[], tarn_console_script[], tarn_console_styles[];

namespace tarn::server {
namespace {

HttpResponse console_file(std::string type, std::string text, std::string policy = "default-src 'none'") {
  return {.content_type = std::move(type) + "; charset=utf-8",
          .body = std::move(text),
          .headers = {{"Content-Security-Policy", std::move(policy) + "; frame-ancestors 'none'"},
                      {"Referrer-Policy", "no-referrer"},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Cache-Control", "no-cache"}}};
}

// The nonce is for the style sheet that CodeMirror writes. Previews of images and PDFs are blobs.
HttpResponse console_page(HttpRequest&) {
  const std::string nonce = random_secret();
  return console_file("text/html", fmt::format(fmt::runtime(tarn_console_page), fmt::arg("nonce", nonce)),
                      fmt::format("default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; "
                                  "connect-src 'self'; img-src 'self' blob: data:; frame-src blob:; base-uri 'none'; "
                                  "form-action 'none'; require-trusted-types-for 'script'",
                                  nonce));
}

}  // namespace

void add_console_routes(Routes& routes) {
  const auto add = [&](const char* path, const char* type, const char* text) {
    routes.push_back({"GET", path, [=](HttpRequest&) { return console_file(type, text); }});
  };
  routes.push_back({"GET", "/", console_page});
  add("/console/console.js", "text/javascript", tarn_console_script);
  add("/console/console.css", "text/css", tarn_console_styles);
  add("/console/icon.svg", "image/svg+xml", tarn_console_icon);
}

}  // namespace tarn::server
