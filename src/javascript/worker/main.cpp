// tarn-js: runs one function or procedure on QuickJS, for the Tarn at the other end of its standard input.
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <quickjs/quickjs.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <span>
#include <string>
#include <vector>

#include "javascript/limits.h"
#include "runtime_text.h"

namespace {

using tarn::javascript::kMemoryBytes;

constexpr std::size_t kStackBytes = std::size_t{4} << 20;
constexpr int kMostInheritedFiles = 1024;

// QuickJS has no way to files or the network. This is for a fault in QuickJS itself.
void give_up_system_calls() {
  std::vector<sock_filter> program = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
  };
  for (const std::uint32_t call : {SYS_read, SYS_write, SYS_poll, SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_futex,
                                   SYS_gettimeofday, SYS_clock_gettime, SYS_restart_syscall, SYS_exit_group}) {
    program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  program.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  // A kernel or container without seccomp leaves the other guards.
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

void confine() {
  constexpr long kCloseRange = 436;
  if (::syscall(kCloseRange, STDERR_FILENO + 1, ~0U, 0) != 0) {
    for (int file = STDERR_FILENO + 1; file < kMostInheritedFiles; ++file) ::close(file);
  }
  ::tzset();
  const rlimit memory{3 * kMemoryBytes, 3 * kMemoryBytes};
  const rlimit none{};
  ::setrlimit(RLIMIT_AS, &memory);
  ::setrlimit(RLIMIT_CORE, &none);
  give_up_system_calls();
}

template <class Transfer, class Byte>
void transfer_all(Transfer transfer, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(STDIN_FILENO, bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) std::_Exit(0);
    if (count > 0) bytes = bytes.subspan(count);
  }
}

JSValue receive(JSContext* context, JSValueConst /*self*/, int /*count*/, JSValueConst* /*arguments*/) {
  std::uint32_t size = 0;
  transfer_all(::read, std::as_writable_bytes(std::span(&size, 1)));
  std::string text(size, '\0');
  transfer_all(::read, std::span(text));
  return JS_ParseJSON(context, text.c_str(), text.size(), "");
}

template <class Use>
JSValue with_text(JSContext* context, JSValueConst value, Use use) {
  std::size_t size = 0;
  const char* text = JS_ToCStringLen(context, &size, value);
  if (text == nullptr) return JS_EXCEPTION;
  const JSValue result = use(text, size);
  JS_FreeCString(context, text);
  return result;
}

JSValue send(JSContext* context, JSValueConst /*self*/, int /*count*/, JSValueConst* arguments) {
  return with_text(context, arguments[0], [](const char* text, std::size_t size) {
    const auto header = static_cast<std::uint32_t>(size);
    const std::string message = std::string(reinterpret_cast<const char*>(&header), sizeof header).append(text, size);
    transfer_all(::write, std::span(message));
    return JS_UNDEFINED;
  });
}

JSValue compile(JSContext* context, JSValueConst /*self*/, int /*count*/, JSValueConst* arguments) {
  return with_text(context, arguments[0], [&](const char* text, std::size_t size) {
    return JS_Eval(context, text, size, "body", JS_EVAL_TYPE_GLOBAL);
  });
}

// Tarn kills this process when it is done with it, but cannot if it is killed itself.
int exit_if_orphaned(JSRuntime* /*runtime*/, void* /*opaque*/) {
  pollfd socket{.fd = STDIN_FILENO};
  if (::poll(&socket, 1, 0) > 0) std::_Exit(0);
  return 0;
}

}  // namespace

int main() {
  confine();
  JSRuntime* runtime = JS_NewRuntime();
  JS_SetMemoryLimit(runtime, kMemoryBytes);
  JS_SetMaxStackSize(runtime, kStackBytes);
  JS_SetInterruptHandler(runtime, exit_if_orphaned, nullptr);
  JSContext* context = JS_NewContext(runtime);
  const JSValue serve = JS_Eval(context, kRuntimeText.data(), kRuntimeText.size(), "snowflake", JS_EVAL_TYPE_GLOBAL);
  JSValue natives[] = {JS_NewCFunction(context, receive, "receive", 0), JS_NewCFunction(context, send, "send", 1),
                       JS_NewCFunction(context, compile, "compile", 1)};
  JS_Call(context, serve, JS_UNDEFINED, std::size(natives), natives);
  std::_Exit(1);
}
