/**
 * Wraps work that reads the latest state. Calls that come while it runs make one more run after it,
 * so a drag never piles up requests. Each call resolves once a run that began after it has ended.
 */
export function oneAtATime(work: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<void> | undefined
  let isWanted = false

  async function drain(): Promise<void> {
    try {
      while (isWanted) {
        isWanted = false
        await work()
      }
    } finally {
      running = undefined
    }
  }

  return () => {
    isWanted = true
    return (running ??= drain())
  }
}
