// Only the parts of ECharts that figures use.
import { CustomChart, LineChart, ScatterChart } from 'echarts/charts'
import type { CustomSeriesOption, LineSeriesOption, ScatterSeriesOption } from 'echarts/charts'
import { GridComponent, type GridComponentOption } from 'echarts/components'
import { use, type ComposeOption } from 'echarts/core'
import { SVGRenderer } from 'echarts/renderers'

use([CustomChart, LineChart, ScatterChart, GridComponent, SVGRenderer])

export { init, type ECharts } from 'echarts/core'
export type Series = CustomSeriesOption | LineSeriesOption | ScatterSeriesOption
export type Option = ComposeOption<Series | GridComponentOption>
