import { readdirSync } from 'node:fs';
import path from 'node:path';
import { install } from '../../infra/conda.js';

/** The environment in which Dawn finds Mesa's software Vulkan driver, and no other. */
export async function softwareGpu() {
  const prefix = await install('mesa-lavapipe=26.2.3', 'libvulkan-loader');
  const drivers = path.join(prefix, 'share/vulkan/icd.d');
  return {
    LD_LIBRARY_PATH: path.join(prefix, 'lib'),
    VK_DRIVER_FILES: path.join(drivers, readdirSync(drivers)[0]),
  };
}
