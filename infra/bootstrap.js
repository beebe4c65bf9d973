// Takes a fresh clone to a built one, skipping whatever is up to date. It runs before anything is
// installed, so it is plain JavaScript.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, 'inherit'] });

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  run('npm ci --include=dev');
}

const sources = JSON.parse(readFileSync('tsconfig.json', 'utf8')).include.flatMap((entry) =>
  statSync(entry).isDirectory()
    ? readdirSync(entry, { recursive: true }).map((file) => path.join(entry, file))
    : entry,
);
if (
  modified('dist/workflow-bundle.js') < Math.max(...[...sources, 'package-lock.json'].map(modified))
) {
  rmSync('dist', { recursive: true, force: true });
  run('npm run build');
}
