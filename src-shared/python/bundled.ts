/** Users' own estimators within an export. Each lies in a folder of its own, and is called as the harness would call it. */
import { firstFree, identifier } from './text'

export interface Bundled {
  /** The name of the program's input that its means are. */
  input: string
  /** Its folder in the submission, and its name in the code. */
  name: string
  entry: string
  className: string | null
}

/** Distinct, and unlike any module that an estimator could mean to import. */
export function bundleNames(blocks: readonly string[]): string[] {
  const names: string[] = []
  for (const block of blocks)
    names.push(firstFree(`own_${identifier(block)}`, (name) => !names.includes(name)))
  return names
}

export const LOADER = `def load_own(ctx, name, entry, class_name):
    """Imports and sets up the estimator in a folder of this submission."""
    here = ctx.submission_dir or os.path.dirname(os.path.abspath(__file__))
    folder = os.path.join(str(here), name)
    sys.path.insert(0, folder)
    spec = importlib.util.spec_from_file_location(f"{name}_entry", os.path.join(folder, entry))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    classes = [
        value for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, BaseEstimator) and value.__module__ == spec.name
    ]
    named = [value for value in classes if value.__name__ == "Estimator"]
    own = (getattr(module, class_name) if class_name else (named or classes)[0])()
    fields = "width", "depth", "flop_budget", "api_version", "scratch_dir", "seed"
    own.setup(SimpleNamespace(submission_dir=folder, **{key: getattr(ctx, key) for key in fields}))
    return own`

/** Of `setup()`. Other shapes get the fallback, which has no use for them. */
export function ownLoading(bundled: readonly Bundled[]): string[] {
  // JSON's strings are Python's too.
  const lines = bundled.map(({ name, entry, className }) => {
    const named = [name, entry, className].map((text) => (text === null ? 'None' : JSON.stringify(text)))
    return `    self.${name} = load_own(ctx, ${named.join(', ')})`
  })
  return lines.length > 0 ? ['if (ctx.width, ctx.depth) == (WIDTH, DEPTH):', ...lines] : []
}

/** Of `predict()`. They get the float32 weights that they were measured on. */
export function ownCalls(bundled: readonly Bundled[]): string[] {
  const lines = bundled.map(
    ({ name }) => `tables.${name} = fnp.asarray(self.${name}.predict(mlp, budget), dtype=fnp.float32)`,
  )
  const mlp = 'mlp = SimpleNamespace(width=WIDTH, depth=DEPTH, weights=list(weights), seed=mlp.seed, name="")'
  return lines.length > 0 ? [mlp, ...lines] : []
}
