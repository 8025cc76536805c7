/** The grader's limits that a round does not state. The export checklist holds a design against them. */
export const graderLimits = {
  /** At 11 to 13.4 µs a call, the 0.4 s of unmetered time runs out from about 30,000 calls. */
  calls: { warn: 25_000, block: 30_000 },
  /** Graded runs have failed, unexplained, on arrays a little over 1 GB. */
  arrayBytes: { warn: 1e9, block: 2 ** 32 },
  setupSeconds: 5,
  /** What a graded `setup()` that does nothing takes, since the imports count. */
  importSeconds: 1.4,
  /** The interpreter and its libraries. */
  idleBytes: 2 ** 29,
  /** Summed over the files, uncompressed and without the manifest. */
  archiveBytes: 50 * 2 ** 20,
  archiveFiles: 50,
  /** The grader has flopscope, whestbench and the standard library. These are all that an export needs. */
  modules: ['flopscope', 'whestbench', 'math', 'os', 'sys', 'types'],
} as const
