import { extname } from 'node:path'
import { UserError } from '#shared/errors'
import { withNpz } from './npz'
import { withSafetensors } from './safetensors'

const readers: Record<string, typeof withSafetensors> = { '.npz': withNpz, '.safetensors': withSafetensors }

/** Opens a file of named arrays, in the format that its name gives, for as long as `work` takes. */
export const withArrayFile: typeof withSafetensors = async (path, work) => {
  const reader = readers[extname(path).toLowerCase()]
  if (!reader)
    throw new UserError(
      `${path} is not an .npz or a .safetensors file. Save the weights with numpy.savez, or a state dict with safetensors.torch.save_file.`,
    )
  return reader(path, work)
}
