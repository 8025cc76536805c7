/** One WebGPU device, shared by gpu.js's kernels and our own shader: buffers, kernels and errors. */
import GpuJs, { type BufferResult, type Context, type Kernel } from 'gpu.js/dist/gpu-browser.js'
import { FUNCTIONS } from './functions'

export type Buffer = BufferResult

/** gpu.js computes indices in float32, which counts exactly only this far. */
export const MAX_ELEMENTS = 2 ** 24
/** A shader binds eight storage buffers, and one is its result. */
export const MAX_ARRAYS = 7

// WebGPU's flags, which are globals only in a page.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80]

/** A buffer is freed only once the queue is past it, so the queue may run only this far behind. */
const MAX_BYTES_QUEUED = 2 ** 28

export class Machine {
  readonly device: GPUDevice
  private readonly library = new GpuJs({ mode: 'webgpu' })
  private readonly kernels = new Map<string, Kernel>()
  private readonly shaders = new Map<string, GPUComputePipeline>()
  private bytesQueued = 0
  private turn: Promise<unknown> = Promise.resolve()
  private static shared?: Machine

  private constructor(private readonly context: Context) {
    this.device = context.device
  }

  /** Kernels take long to compile, so they last as long as the device does. */
  static async acquire(): Promise<Machine> {
    const context = await GpuJs.WebGPUContext.acquire()
    if (Machine.shared?.context !== context) Machine.shared = new Machine(context)
    return Machine.shared
  }

  /** Runs one piece of work at a time. WebGPU would skip a faulty call in silence; here it is an error. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const scopes = ['validation', 'out-of-memory', 'internal'] as const
    const result = this.turn.then(() => {
      for (const scope of scopes) this.device.pushErrorScope(scope)
      return work().finally(async () => {
        const errors = await Promise.all(scopes.map(() => this.device.popErrorScope()))
        const cause = this.context.isLost ? 'the device was lost' : errors.find(Boolean)?.message
        if (cause) throw new Error(`The GPU failed: ${cause}`)
      })
    })
    this.turn = result.catch(() => {})
    return result
  }

  allocate(length: number): Buffer {
    const buffer = this.device.createBuffer({ size: 4 * length, usage: STORAGE | COPY_SRC | COPY_DST })
    this.bytesQueued += buffer.size
    return new GpuJs.WebGPUBufferResult({ buffer, output: [length], context: this.context })
  }

  upload(data: Float32Array | Uint32Array): Buffer {
    const result = this.allocate(data.length)
    this.device.queue.writeBuffer(
      result.buffer,
      0,
      data.buffer as ArrayBuffer,
      data.byteOffset,
      data.byteLength,
    )
    return result
  }

  async download({ buffer }: Buffer): Promise<Float32Array> {
    const staging = this.device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST })
    try {
      const commands = this.device.createCommandEncoder()
      commands.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size)
      this.device.queue.submit([commands.finish()])
      await staging.mapAsync(MAP_READ)
      this.bytesQueued = 0
      return new Float32Array(staging.getMappedRange().slice(0))
    } finally {
      staging.destroy()
    }
  }

  async keepPace(): Promise<void> {
    if (this.bytesQueued < MAX_BYTES_QUEUED) return
    await this.device.queue.onSubmittedWorkDone()
    this.bytesQueued = 0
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

  /** A WGSL shader, which finds its workgroup's number as x + y · (the count along x). */
  shade(code: string, buffers: readonly Buffer[], workgroups: number): void {
    const { device } = this
    let pipeline = this.shaders.get(code)
    if (!pipeline) {
      pipeline = device.createComputePipeline({
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      })
      this.shaders.set(code, pipeline)
    }
    const entries = buffers.map(({ buffer }, binding) => ({ binding, resource: { buffer } }))
    const commands = device.createCommandEncoder()
    const pass = commands.beginComputePass()
    pass.setPipeline(pipeline)
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }))
    const rows = Math.ceil(workgroups / device.limits.maxComputeWorkgroupsPerDimension)
    pass.dispatchWorkgroups(Math.ceil(workgroups / rows), rows)
    pass.end()
    device.queue.submit([commands.finish()])
  }
}
