// Preloaded into a process on Linux, this hides AVX-512 and VNNI from it, so that its libraries take their AVX2
// paths. It asks the kernel to trap the process's CPUID instructions (arch_prctl(2)), and answers them itself.
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { CPUID_OPCODE = 0xa20f, FEATURES_LEAF = 7 };
static int (*real_sigaction)(int, const struct sigaction *, struct sigaction *);
static struct sigaction program_action;

static void answer(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (info->si_code != SI_KERNEL || *(unsigned short *)registers[REG_RIP] != CPUID_OPCODE) {
    if (program_action.sa_flags & SA_SIGINFO) return program_action.sa_sigaction(signal, info, context);
    _exit(128 + signal);
  }
  unsigned a, b, c, d, leaf = registers[REG_RAX], subleaf = registers[REG_RCX];
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0);
  // Every AVX-512 and AMX bit, and AVX-VNNI.
  if (leaf == FEATURES_LEAF && subleaf == 0) b &= ~0xdc230000u, c &= ~0x5842u, d &= ~0x03c0010cu;
  if (leaf == FEATURES_LEAF && subleaf == 1) a &= ~0x30u;
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

// Node has a handler of its own for this signal, which must come second.
int sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
  if (!real_sigaction) real_sigaction = dlsym(RTLD_NEXT, "sigaction");
  if (signal != SIGSEGV) return real_sigaction(signal, action, old);
  if (old) *old = program_action;
  if (action) program_action = *action;
  return 0;
}

__attribute__((constructor)) static void start(void) {
  real_sigaction = dlsym(RTLD_NEXT, "sigaction");
  real_sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO | SA_NODEFER}, 0);
  if (syscall(SYS_arch_prctl, ARCH_SET_CPUID, 0)) perror("ARCH_SET_CPUID"), _exit(1);
}
