/** TensorFlow.js's WebGPU backend, on Dawn. */
import * as tf from '@tensorflow/tfjs';
import webgpu from '@tensorflow/tfjs-backend-webgpu';
import { globals } from 'webgpu';
import { DeviceMemoryError } from '../core/learn/device.js';
import { filterGradient } from './webgpu-filter-gradient.js';

const ERROR_KINDS: GPUErrorFilter[] = ['internal', 'validation', 'out-of-memory'];
/** A buffer past the adapter's limits is a validation error, though its remedy is a smaller batch. */
const PAST_LIMIT =
  /max(imum)? (storage )?buffer (binding )?size|maxStorageBufferBindingSize|maxBufferSize/i;

/** WebGPU carries on after an error, with wrong numbers. Here every read from then on fails. */
class CheckedBackend extends webgpu.WebGPUBackend {
  private checked = Promise.resolve();

  constructor(device: GPUDevice, info: GPUAdapterInfo) {
    super(device, info);
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
  }

  override async read(dataId: object): Promise<tf.backend_util.BackendValues> {
    const reading = super.read(dataId);
    const errors = Promise.all(ERROR_KINDS.map(() => this.device.popErrorScope()));
    for (const kind of ERROR_KINDS) this.device.pushErrorScope(kind);
    this.checked = this.checked.then(async () => {
      const error = (await errors).find((each) => each !== null);
      if (!error) return;
      const isMemory = error instanceof GPUOutOfMemoryError || PAST_LIMIT.test(error.message);
      throw new (isMemory ? DeviceMemoryError : Error)(`WebGPU: ${error.message.split('\n')[0]}`);
    });
    await Promise.allSettled([reading, this.checked]);
    await this.checked;
    return reading;
  }
}

/** Makes the adapter the backend of this process. */
export async function useAdapter(gpu: GPU, adapter: GPUAdapter): Promise<void> {
  // The backend looks for `gpu` here. Had it been here as the backend's package loaded, that would
  // have registered an unchecked backend.
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });
  const limits = [
    'maxBufferSize',
    'maxStorageBufferBindingSize',
    'maxComputeWorkgroupSizeX',
    'maxComputeWorkgroupStorageSize',
    'maxComputeWorkgroupsPerDimension',
    'maxComputeInvocationsPerWorkgroup',
  ] as const;
  const device = await adapter.requestDevice({
    requiredLimits: Object.fromEntries(limits.map((name) => [name, adapter.limits[name]])),
  });
  tf.unregisterKernel(filterGradient.kernelName, filterGradient.backendName);
  tf.registerKernel(filterGradient);
  tf.registerBackend('webgpu', () => new CheckedBackend(device, adapter.info));
  await tf.setBackend('webgpu');
}
