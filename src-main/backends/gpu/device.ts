/** A WebGPU device: its buffers, our own WGSL shaders, and its errors. */

// WebGPU's flags, which are globals only in a page.
const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80]

export class Device {
  private readonly shaders = new Map<string, GPUComputePipeline>()
  private turn: Promise<unknown> = Promise.resolve()
  private isLost = false

  constructor(readonly device: GPUDevice) {
    void device.lost.then(() => (this.isLost = true))
  }

  /** Runs one piece of work at a time. WebGPU would skip a faulty call in silence; here it is an error. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const scopes = ['validation', 'out-of-memory', 'internal'] as const
    const result = this.turn.then(() => {
      for (const scope of scopes) this.device.pushErrorScope(scope)
      return work().finally(async () => {
        const errors = await Promise.all(scopes.map(() => this.device.popErrorScope()))
        const cause = this.isLost ? 'the device was lost' : errors.find(Boolean)?.message
        if (cause) throw new Error(`The GPU failed: ${cause}`)
      })
    })
    this.turn = result.catch(() => {})
    return result
  }

  createBuffer(bytes: number): GPUBuffer {
    return this.device.createBuffer({ size: bytes, usage: STORAGE | COPY_SRC | COPY_DST })
  }

  write(buffer: GPUBuffer, data: ArrayBufferView): GPUBuffer {
    this.device.queue.writeBuffer(buffer, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength)
    return buffer
  }

  /** All in one wait for the queue. */
  async read(buffers: readonly GPUBuffer[]): Promise<Float32Array[]> {
    const copies = buffers.map(({ size }) => this.device.createBuffer({ size, usage: MAP_READ | COPY_DST }))
    try {
      const commands = this.device.createCommandEncoder()
      buffers.forEach((buffer, at) => commands.copyBufferToBuffer(buffer, 0, copies[at], 0, buffer.size))
      this.device.queue.submit([commands.finish()])
      await Promise.all(copies.map((copy) => copy.mapAsync(MAP_READ)))
      return copies.map((copy) => new Float32Array(copy.getMappedRange().slice(0)))
    } finally {
      for (const copy of copies) copy.destroy()
    }
  }

  /** Runs a shader, which finds its workgroup's number as x + y · (the count along x). */
  shade(code: string, buffers: readonly GPUBuffer[], workgroups: number): void {
    const { device } = this
    let pipeline = this.shaders.get(code)
    if (!pipeline) {
      pipeline = device.createComputePipeline({
        layout: 'auto',
        compute: { module: device.createShaderModule({ code }) },
      })
      this.shaders.set(code, pipeline)
    }
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }))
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

/** Unrolls a loop in a shader's text. */
export function each(count: number, line: (index: number) => string, separator = '\n'): string {
  return Array.from({ length: count }, (_, index) => line(index)).join(separator)
}
