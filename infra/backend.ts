/** Loads the backend for a device, in a process that was started with `environmentFor` it. */
import { cpus } from 'node:os';
import { SetupError } from '../core/errors.js';
import type { Device, DeviceChoice } from '../core/learn/device.js';

/** Dawn shuts down when this is collected, so even one that found no adapter is kept. */
let gpu: GPU | undefined;

async function useWebGpu(takesSoftware: boolean): Promise<Device | undefined> {
  gpu ??= (await import('webgpu')).create([]);
  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter || (adapter.info.isFallbackAdapter && !takesSoftware)) return undefined;
  const { useAdapter } = await import('./webgpu-backend.js');
  await useAdapter(gpu, adapter);
  return { kind: 'webgpu', name: adapter.info.description || adapter.info.device };
}

/** `auto` takes CUDA, then a hardware adapter of WebGPU, then the CPU. No other choice falls back. */
export async function useDevice(choice: DeviceChoice): Promise<Device> {
  if (choice === 'webgpu') {
    const device = await useWebGpu(true);
    if (device) return device;
    throw new SetupError(
      "--device webgpu: no adapter was found. Install the GPU's Vulkan driver and the Vulkan loader (libvulkan1).",
    );
  }

  const { useNativeBackend } = await import('./native-backend.js');
  if (await useNativeBackend())
    return { kind: 'cuda', name: process.env.ESLE_NVIDIA_GPU ?? 'NVIDIA' };
  if (choice === 'cuda') {
    throw new SetupError(
      '--device cuda: TensorFlow finds no GPU. It needs a driver for CUDA 12; --device webgpu needs only Vulkan.',
    );
  }
  // A machine on which Dawn cannot even load still has its CPU.
  const adapter = choice === 'auto' ? await useWebGpu(false).catch(() => undefined) : undefined;
  return adapter ?? { kind: 'cpu', name: cpus()[0].model };
}
