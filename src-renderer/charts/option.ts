/** A figure as an ECharts option. Legends and tooltips are the page's own, so no text ever becomes HTML. */
import { clamp } from '@vueuse/core'
import type { Option } from './echarts'
import { colourOf, type Theme } from './palette'
import { fractionAlong, type Scale } from './scales'
import { FONT, seriesOf, type Canvas } from './series'

function axisOf(scale: Scale, theme: Theme, nameGap: number): object {
  const customValues = scale.ticks.map(({ value }) => clamp(fractionAlong(scale, value), 0, 1))
  const labelAt = (place: number): string =>
    scale.ticks[customValues.findIndex((value) => Math.abs(value - place) < 1e-9)]?.label ?? ''
  const text = { color: colourOf('muted', theme), fontSize: 11 }
  const lineStyle = { color: colourOf('rule', theme) }
  return {
    type: 'value',
    min: 0,
    max: 1,
    name: scale.title,
    nameLocation: 'middle',
    nameGap,
    nameMoveOverlap: false,
    nameTextStyle: text,
    axisLine: { show: true, onZero: false, lineStyle },
    axisTick: { show: true, customValues, length: 4, lineStyle },
    axisLabel: { ...text, customValues, formatter: labelAt, margin: 7, hideOverlap: true },
    splitLine: { show: scale.grid, lineStyle: { color: colourOf('grid', theme) } },
  }
}

export function optionOf(canvas: Canvas): Option {
  const { figure, box, theme } = canvas
  return {
    animation: false,
    textStyle: { fontFamily: FONT },
    grid: { ...box, outerBoundsMode: 'none' },
    xAxis: { ...axisOf(figure.x, theme, 25), position: 'bottom' },
    yAxis: { ...axisOf(figure.y, theme, box.left - 16), inverse: figure.y.downward },
    series: seriesOf(canvas),
  }
}
