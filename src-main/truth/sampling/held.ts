interface Disposable {
  dispose(): Promise<void>
}

const idleLifeMs = 5_000

/** Keeps one costly thing between the tasks of a process, and frees its memory once they stop coming. */
export class Held<Thing extends Disposable> {
  private held: { key: string; thing: Thing } | undefined
  private timer: NodeJS.Timeout | undefined

  async use<Result>(
    key: string,
    make: () => Promise<Thing>,
    work: (thing: Thing) => Promise<Result>,
  ): Promise<Result> {
    clearTimeout(this.timer)
    if (this.held?.key !== key) {
      await this.release()
      this.held = { key, thing: await make() }
    }
    try {
      return await work(this.held.thing)
    } catch (error) {
      // It may belong to a device that is lost.
      await this.release()
      throw error
    } finally {
      this.timer = setTimeout(() => void this.release(), idleLifeMs).unref()
    }
  }

  private async release(): Promise<void> {
    const { held } = this
    this.held = undefined
    await held?.thing.dispose()
  }
}
