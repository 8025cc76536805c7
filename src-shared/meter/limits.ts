/** Estimates of time and memory warn from this share of their limit. */
export const CLOSE = 0.8

/** The grader's limits that a round does not state. The export checklist holds a design against them. */
export const graderLimits = {
  /** The worst on record, from a slow grading node. Caps are held against these, and not against the usual rates. */
  slowest: { secondsPerCall: 15.9e-6, wallFactor: 1.24 },
  /** Graded runs have failed, unexplained, on arrays a little over 1 GB. */
  arrayBytes: { warn: 1e9, block: 2 ** 32 },
  /** From the start of the process, with five starting together. 2.8 s in a local run has failed whole submissions. */
  setupSeconds: { planned: 2.7, warn: 2.8, block: 5 },
  /** What a graded `setup()` that does nothing takes, since the imports count. */
  importSeconds: 1.4,
  /** The interpreter and its libraries. */
  idleBytes: 2 ** 29,
  /** Summed over the files, uncompressed and without the manifest. */
  archiveBytes: 50 * 2 ** 20,
  archiveFiles: 50,
  /** The grader has flopscope, whestbench and the standard library. These are all that an export needs. */
  modules: ['flopscope', 'whestbench', 'importlib', 'math', 'os', 'sys', 'types'],
} as const

/** From about this size, freeing an array hands its memory back to the system, which is slow. */
export const LARGE_BYTES = 16 * 2 ** 20
