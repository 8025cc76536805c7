/** The device that gpu.js's kernels and our matrix product share. */
import GpuJs, { type BufferResult, type Context, type Kernel } from 'gpu.js/dist/gpu-browser.js'
import { Device } from './device'
import { FUNCTIONS } from './functions'

export type Buffer = BufferResult

/** A buffer is freed only once the queue is past it, so the queue may run only twice this far behind. */
const PACE_BYTES = 2 ** 27

export class Machine extends Device {
  private readonly library = new GpuJs({ mode: 'webgpu' })
  private readonly kernels = new Map<string, Kernel>()
  private bytesQueued = 0
  private lastMark: Promise<unknown> | undefined
  private static shared?: Machine

  private constructor(private readonly context: Context) {
    super(context.device)
  }

  /** Kernels take long to compile, so they last as long as the device does. */
  static async acquire(): Promise<Machine> {
    const context = await GpuJs.WebGPUContext.acquire()
    if (Machine.shared?.context !== context) Machine.shared = new Machine(context)
    return Machine.shared
  }

  allocate(length: number): Buffer {
    const buffer = this.createBuffer(4 * length)
    this.bytesQueued += buffer.size
    return new GpuJs.WebGPUBufferResult({ buffer, output: [length], context: this.context })
  }

  upload(data: Float32Array | Uint32Array): Buffer {
    const result = this.allocate(data.length)
    this.write(result.buffer, data)
    return result
  }

  async download(results: readonly Buffer[]): Promise<Float32Array[]> {
    const data = await this.read(results.map(({ buffer }) => buffer))
    this.bytesQueued = 0
    return data
  }

  /** It waits for the mark before, so that the device never runs out of work. */
  async keepPace(): Promise<void> {
    if (this.bytesQueued < PACE_BYTES) return
    const { lastMark } = this
    // A lost device shows at the end of the run.
    this.lastMark = this.device.queue.onSubmittedWorkDone().catch(() => {})
    this.bytesQueued = 0
    await lastMark
  }

  /** A gpu.js kernel. Its body sees the arguments by name, and the index of its element as `at`. */
  async kernel(length: number, args: Record<string, Buffer | number>, body: string): Promise<Buffer> {
    const source = `function (${Object.keys(args)}) { const at = 0.5 * this.thread.x * 2; ${body} }`
    const key = source + Object.values(args).map((value) => typeof value)
    let kernel = this.kernels.get(key)
    if (!kernel) {
      // Without `immutable`, the next call would overwrite this one's result.
      const settings = { pipeline: true, immutable: true, dynamicOutput: true, dynamicArguments: true }
      kernel = this.library.createKernel(source, { ...settings, output: [length], functions: FUNCTIONS })
      this.kernels.set(key, kernel)
    }
    kernel.setOutput([length])
    const result = await kernel(...Object.values(args))
    // A kernel would hold on to its last result, and a long program has hundreds of kernels.
    result.kernel.outputBuffer = null
    result.buffer._refs--
    this.bytesQueued += 4 * length
    return result
  }
}
