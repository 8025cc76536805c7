// Installs the outside programs that tests need, unless they are there already.
import { findStandInElectron } from '#test/tools'
import { findElectron } from '../../src-main/server/find-electron'
import { setUpQueueServer, setUpVulkanDriver } from './conda'
import { setUpStandInElectron } from './electron'
import { setUpHarness } from './harness'

await setUpHarness()
setUpVulkanDriver()
setUpQueueServer()
// CI keeps to package registries, so that it does the same with and without the open internet.
if (!findStandInElectron() && (process.env.CI || !findElectron())) setUpStandInElectron()
