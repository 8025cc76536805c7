/**
 * The environment for a process that will run the CPU back end. By default glibc hands large arrays back to the
 * system, and takes them again a small page at a time, which slows factorisations and the loading of weights.
 */
export function withTunedAllocator(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const settings = { mmap_max: 0, trim_threshold: 2 ** 32, hugetlb: 1 }
  const ours = Object.entries(settings).map(([name, value]) => `glibc.malloc.${name}=${value}`)
  return { ...env, GLIBC_TUNABLES: [...ours, env.GLIBC_TUNABLES].filter(Boolean).join(':') }
}
