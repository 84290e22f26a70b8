// The authorities that TLS clients trust. The bundled libcurl and OpenSSL only know a path on the machine that built
// them, so each plugin passes this on. It has no code to link.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace tarn {

// The file that SSL_CERT_FILE names, or else the distribution's own. Empty if there is none.
inline std::string certificate_bundle() {
  // Even if it is unreadable: whoever set it does not want the system's authorities instead.
  if (const char* chosen = std::getenv("SSL_CERT_FILE"); chosen != nullptr && *chosen != '\0') return chosen;
  for (const char* path : {
           "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch, Alpine
           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora, RHEL, Amazon Linux
           "/etc/pki/tls/certs/ca-bundle.crt",                   // their older releases
           "/etc/ssl/ca-bundle.pem",                             // SUSE
           "/etc/ssl/cert.pem",
       }) {
    if (access(path, R_OK) == 0) return path;
  }
  return {};
}

}  // namespace tarn
