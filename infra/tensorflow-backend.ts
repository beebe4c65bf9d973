import { createRequire } from 'node:module';
import util from 'node:util';
import * as tf from '@tensorflow/tfjs';
import { bindingPath, VENDORED } from './tensorflow.js';

interface NativeBackend extends tf.KernelBackend {
  isUsingGpuDevice: boolean;
}

/** Makes native TensorFlow the backend of this process, and returns the device that it runs on. */
export async function useNativeBackend(): Promise<'cpu' | 'cuda'> {
  // The backend still calls these two, which Node 23 removed.
  Object.assign(util, {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value == null,
  });

  const load = createRequire(`${VENDORED}/dist/`);
  load('./register_all_kernels.js');
  const { NodeJSKernelBackend } = load('./nodejs_kernel_backend.js') as {
    NodeJSKernelBackend: new (binding: unknown, packageName: string) => NativeBackend;
  };
  const backend = new NodeJSKernelBackend(load(bindingPath()), '@tensorflow/tfjs-node-gpu');
  tf.registerBackend('tensorflow', () => backend);
  await tf.setBackend('tensorflow');
  return backend.isUsingGpuDevice ? 'cuda' : 'cpu';
}
