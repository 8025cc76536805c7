/** Pipelines that name Python files. */
import { PIPELINE_FORMAT, type Pipeline, type PipelineBlock } from './file'

export const PYTHON_BLOCK = 'python-estimator'
/** What a run of a Python estimator alone was computed by. */
export const PYTHON_BACKEND = 'flopscope'
export const ESTIMATOR_FILE = 'estimator.py'
export const MANIFEST_FILE = 'manifest.json'

/** A folder shows nothing by its name. */
export const isPythonName = (path: string): boolean => /\.(py|tar\.gz|tgz)$/i.test(path)

/** Undefined for any other block. */
export function pythonFileOf({
  type,
  parameters: { file = ESTIMATOR_FILE },
}: PipelineBlock): string | undefined {
  return type === PYTHON_BLOCK && typeof file === 'string' ? file : undefined
}

export const hasPython = ({ blocks }: Pipeline): boolean => blocks.some(({ type }) => type === PYTHON_BLOCK)

/** Where `pipeline.code` has a block's files. */
export function codeKeyOf(block: PipelineBlock): string {
  const file = pythonFileOf(block)
  return file === undefined ? block.type : `python:${file}`
}

/** What a file, a folder or an archive stands for, wherever a pipeline is accepted. */
export function pythonPipeline(file: string): Pipeline {
  const parts = file.split(/[\\/]/)
  return {
    format: PIPELINE_FORMAT,
    name: parts
      .slice(parts.at(-1) === ESTIMATOR_FILE ? -2 : -1)
      .join('/')
      .slice(-200),
    blocks: [
      { id: 'network', type: 'network', parameters: {}, inputs: {} },
      { id: 'python', type: PYTHON_BLOCK, parameters: { file }, inputs: { network: 'network' } },
    ],
    output: 'python',
  }
}

/** Whether it adds nothing to one Python estimator. */
export function isBarePython(pipeline: Pipeline): boolean {
  const others = pipeline.blocks.filter(({ type }) => type !== 'network')
  return others.length === 1 && hasPython(pipeline)
}

/** With each file named in another way, such as from another folder. */
export function withPythonFiles(pipeline: Pipeline, rename: (file: string) => string): Pipeline {
  if (!hasPython(pipeline)) return pipeline
  const blocks = pipeline.blocks.map((block) => {
    const file = pythonFileOf(block)
    return file ? { ...block, parameters: { ...block.parameters, file: rename(file) } } : block
  })
  if (!pipeline.code) return { ...pipeline, blocks }
  const keys = new Map(pipeline.blocks.map((block, at) => [codeKeyOf(block), codeKeyOf(blocks[at])]))
  const code = Object.entries(pipeline.code).map(([key, hashes]) => [keys.get(key) ?? key, hashes])
  return { ...pipeline, blocks, code: Object.fromEntries(code) }
}
