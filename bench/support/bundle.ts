/**
 * Packs the training benchmark for a Linux machine that has a GPU, its Vulkan driver and no network:
 *
 *   tar xf gpu-bench.tar.xz && gpu-bench/run
 */
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { install } from '../../infra/conda.js';
import { newDirectory } from '../../test/support/files.js';
import { tokyoWindows } from './windows.js';

const RUN = `#!/bin/sh
cd "$(dirname "$0")"
export LD_LIBRARY_PATH="$LD_LIBRARY_PATH\${LD_LIBRARY_PATH:+:}$PWD"
lesson() {
  ./node trainee.mjs webgpu windows $1 $3 10
  if python3 -c 'import torchvision' 2>/dev/null; then echo "PyTorch: $(python3 train.py $2 $3 10)"; fi
}
lesson fast compact 32
lesson paper resnet18 64
`;

const folder = path.join(newDirectory(), 'gpu-bench');
const inside = (name: string) => path.join(folder, name);
await build({
  entryPoints: [path.join(import.meta.dirname, 'trainee.ts')],
  outfile: inside('trainee.mjs'),
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  external: ['webgpu', '@napi-rs/canvas', '@aws-sdk/*'],
  banner: {
    js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
  },
});
for (const file of ['package.json', 'index.js', `dist/linux-${process.arch}`]) {
  cpSync(`node_modules/webgpu/${file}`, inside(`node_modules/webgpu/${file}`), { recursive: true });
}
cpSync(
  realpathSync(`${await install('libvulkan-loader')}/lib/libvulkan.so.1`),
  inside('libvulkan.so.1'),
);
cpSync(process.execPath, inside('node'));
cpSync('bench/peers/train.py', inside('train.py'));
writeFileSync(inside('windows'), await tokyoWindows());
writeFileSync(inside('run'), RUN, { mode: 0o755 });

mkdirSync('bench/out', { recursive: true });
execFileSync('tar', ['cJf', 'bench/out/gpu-bench.tar.xz', '-C', path.dirname(folder), 'gpu-bench']);
console.log('Wrote bench/out/gpu-bench.tar.xz');
