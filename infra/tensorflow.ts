/**
 * Builds the binding of @tensorflow/tfjs-node-gpu against conda-forge's libtensorflow.
 *
 * That package's own installer downloads a libtensorflow from 2022 and fails offline, so the build
 * copies its sources into dist/vendor and the binding is compiled on first use.
 */
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { install, prefixOf, runTool } from './conda.js';
import { lock } from './lock.js';
import { log } from './log.js';
import { built } from './paths.js';

export const VENDORED = built('vendor/tfjs-node-gpu');
export const COMPILER = process.env.CXX ?? 'c++';
export const INSTALL_COMPILER = 'Install a C++ compiler, such as g++, or name one in CXX.';

export const bindingOf = (build: string): string =>
  path.join(prefixOf(build), 'tfjs-binding-4.22.node');

/** `build` is a conda-forge package of libtensorflow. */
export async function installTensorFlow(build: string): Promise<void> {
  const binding = bindingOf(build);
  if (existsSync(binding)) return;
  const prefix = await install(build);

  using _ = await lock(binding);
  if (existsSync(binding)) return;
  log.info('Compiling the TensorFlow binding');
  const nodeApi = createRequire(import.meta.url)('node-api-headers') as { include_dir: string };
  const libraries = path.join(prefix, 'lib');
  const partial = `${binding}.partial`;
  await runTool(
    COMPILER,
    [
      ...['-std=c++17', '-O2', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-o', partial],
      ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((name) => path.join(VENDORED, 'binding', name)),
      ...[`-I${nodeApi.include_dir}`, `-I${path.join(prefix, 'include')}`],
      ...[`-L${libraries}`, '-ltensorflow', '-ltensorflow_framework', `-Wl,-rpath,${libraries}`],
    ],
    INSTALL_COMPILER,
  );
  await rename(partial, binding);
}

/** Otherwise glibc gives every large tensor back to the kernel, and faults it in again next step. */
export const ALLOCATOR = { MALLOC_MMAP_MAX_: '0', MALLOC_TRIM_THRESHOLD_: String(2 ** 30) };

/** What a process needs in its environment, from its start, to load the binding and run it well. */
export function tensorFlowEnvironment(build: string): NodeJS.ProcessEnv {
  const prefix = prefixOf(build);
  return {
    TF_CPP_MIN_LOG_LEVEL: '2',
    TF_ENABLE_ONEDNN_OPTS: '1',
    TF_NUM_INTRAOP_THREADS: String(availableParallelism()),
    TF_FORCE_GPU_ALLOW_GROWTH: 'true',
    // Some CUDA kernels are compiled on first use, and look for the toolkit here.
    XLA_FLAGS: `--xla_gpu_cuda_data_dir=${prefix}`,
    ...ALLOCATOR,
    ...process.env,
    ESLE_BINDING: bindingOf(build),
    // Node would load the system's C++ library first, which may be too old for libtensorflow.
    LD_PRELOAD: path.join(prefix, 'lib', 'libstdc++.so.6'),
  };
}
