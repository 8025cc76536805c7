/** The part of gpu.js that we use. Its own declarations leave out WebGPU's classes. */
declare module 'gpu.js/dist/gpu-browser.js' {
  export interface Context {
    device: GPUDevice
  }

  /** A counted reference to a buffer of float32 values. */
  export interface BufferResult {
    buffer: GPUBuffer & { _refs: number }
    kernel: { outputBuffer: GPUBuffer | null }
    clone(): BufferResult
    delete(): void
  }

  export interface Kernel {
    (...args: (BufferResult | number)[]): Promise<BufferResult>
    setOutput(output: number[]): void
  }

  export default class GpuJs {
    static WebGPUContext: { acquire(): Promise<Context> }
    static WebGPUBufferResult: new (settings: {
      buffer: GPUBuffer
      output: number[]
      context: Context
    }) => BufferResult
    constructor(settings: { mode: 'webgpu' })
    createKernel(source: string, settings: object): Kernel
  }
}
