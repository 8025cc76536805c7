/** Whether a process that marked a row as its own still runs. This one's number may be left from before a restart. */
export function isAnotherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0)
  } catch {
    return false
  }
}
