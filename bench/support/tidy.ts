/** Removes a benchmark's files when it ends. */
import { rmSync } from 'node:fs';
import { TEMPORARY } from '../../test/support/files.js';

process.on('exit', () => rmSync(TEMPORARY, { recursive: true, force: true, maxRetries: 5 }));
