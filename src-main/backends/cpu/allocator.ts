/**
 * The environment for a process that will run the CPU back end. By default glibc hands onnxruntime's memory
 * back to the system after every stretch, and getting it again takes a third of a large estimator's time.
 */
export function withTunedAllocator(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = { mmap_max: 0, trim_threshold: 2 ** 32, hugetlb: 1 }
  const ours = Object.entries(settings).map(([name, value]) => `glibc.malloc.${name}=${value}`)
  return { ...env, GLIBC_TUNABLES: [...ours, env.GLIBC_TUNABLES].filter(Boolean).join(':') }
}
