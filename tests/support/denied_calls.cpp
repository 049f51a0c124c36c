#include "tests/support/denied_calls.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <future>

#include "framework/system/descriptor.h"

namespace streamcheck {

void with_denied(const DeniedCall& call, const std::function<void()>& body) {
  const auto argument = static_cast<std::uint32_t>(offsetof(seccomp_data, args) +
                                                   sizeof(std::uint64_t) * call.argument);
  std::array<sock_filter, 7> filter{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint32_t>(call.number), 0, 4),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, argument), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, call.bits),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call.bits, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | call.error),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  std::async(std::launch::async, [&] {
    or_throw(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
    or_throw(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "filter system calls");
    body();
  }).get();
}

}  // namespace streamcheck
