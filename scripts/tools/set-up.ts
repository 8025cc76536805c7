// Installs the outside programs that tests need, unless they are there already.
import { setUpQueueServer, setUpVulkanDriver } from './conda'
import { setUpStandInElectron } from './electron'
import { setUpHarness } from './harness'

setUpHarness()
setUpVulkanDriver()
setUpQueueServer()
setUpStandInElectron()
