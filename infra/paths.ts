import { createRequire } from 'node:module';
import path from 'node:path';

const DIST = path.dirname(createRequire(import.meta.url).resolve('esle'));

/** A file of the build. Threads and child processes always run compiled code, in tests too. */
export const built = (file: string): string => path.join(DIST, file);
