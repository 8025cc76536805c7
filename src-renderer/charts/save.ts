import { files } from '../bridge'
import { csvOf } from './csv'
import type { Figure } from './figure'
import { figureSvg } from './svg'

type FigureFormat = 'svg' | 'png' | 'csv'

/** About 300 dots an inch across a page. */
const PNG_SCALE = 3

async function pngOf(figure: Figure): Promise<Uint8Array> {
  const { svg, width, height } = figureSvg(figure)
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg.source)}` })
  await image.decode()
  const canvas = new OffscreenCanvas(width * PNG_SCALE, height * PNG_SCALE)
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height)
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())
}

export async function saveFigure(figure: Figure, format: FigureFormat): Promise<void> {
  const content =
    format === 'png'
      ? await pngOf(figure)
      : format === 'svg'
        ? figureSvg(figure).svg.source
        : csvOf(figure.table())
  const words = figure.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['figure']
  await files.save(format, { name: `${words.join('-').slice(0, 80)}.${format}`, content })
}
