import { createRequire } from 'node:module';
import util from 'node:util';
import * as tf from '@tensorflow/tfjs';
import { messageOf } from '../core/errors.js';
import { DeviceMemoryError } from '../core/learn/device.js';
import { VENDORED } from './tensorflow.js';

interface NativeBackend extends tf.KernelBackend {
  isUsingGpuDevice: boolean;
}

type Binding = Record<string, unknown>;

/** How the binding words TensorFlow's RESOURCE_EXHAUSTED. */
const EXHAUSTED = /^Invalid TF_Status: 8\nMessage: (.*)/;

/** The binding, with the two calls that allocate telling a lack of memory from other faults. */
function guarded(binding: Binding): Binding {
  const guard = (name: string): PropertyDescriptor => ({
    value: (...args: unknown[]): unknown => {
      try {
        return (binding[name] as (...args: unknown[]) => unknown)(...args);
      } catch (error) {
        const cause = EXHAUSTED.exec(messageOf(error));
        throw cause ? new DeviceMemoryError(cause[1]) : error;
      }
    },
  });
  return Object.create(binding, {
    executeOp: guard('executeOp'),
    createTensor: guard('createTensor'),
  }) as Binding;
}

/** Makes native TensorFlow the backend of this process, and says whether it found a GPU. */
export async function useNativeBackend(): Promise<boolean> {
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
  const binding = load(process.env.ESLE_BINDING ?? '') as Binding;
  const backend = new NodeJSKernelBackend(guarded(binding), '@tensorflow/tfjs-node-gpu');
  tf.registerBackend('tensorflow', () => backend);
  await tf.setBackend('tensorflow');
  return backend.isUsingGpuDevice;
}
